import { Injectable } from '@nestjs/common';
import type { Journal } from '#agent';
import { Config, isListedIn } from '#config';
import { HookFailure } from '#core';
import { ModelCatalog, Prices } from '#llm';
import { type Decision, decisionOf, type Run, type Spec, type Step, UNANSWERED } from '#runs';
import { Log } from '#telemetry';
import { labelOf, type Subject, TeamFunctions } from './team-functions.js';

/** How many messages of a stateless request's history are judged at a time. */
const HISTORY_AT_ONCE = 10;

export interface Unopened extends Subject {
  run: Subject['run'] & Pick<Run, 'user_message' | 'is_held_back' | 'root_agent'> & { is_for_staff?: boolean };
  spec: Spec;
  /** Stores that its message has passed. */
  admit: () => Promise<void>;
}

/** Asks `message`, `prompt` and `prepare`. They come before a run's brief, since they decide what goes into it. */
@Injectable()
export class Opening {
  constructor(
    private readonly models: ModelCatalog,
    private readonly prices: Prices,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  /** Records what they decide. False if that has ended the run. */
  async open(unopened: Unopened, journal: Journal): Promise<boolean> {
    const { run, spec } = unopened;
    if (run.is_for_staff) return this.leaveToStaff(unopened, journal);
    // A background call has no message, and asks no model.
    if (!spec.functions || run.options.call) return true;
    const functions = new TeamFunctions(unopened, this.config, journal.signal);
    const record = (payload: Decision | undefined): void => payload && journal.record({ step_type: 'hook', payload });

    if (run.is_held_back) {
      const decided = decisionOf(journal.steps, 'message') ? undefined : await screen(run, functions);
      if (decided?.reply ?? decided?.handoff) return this.answer(decided, journal);
      record(decided);
      await journal.commit();
      await unopened.admit();
    }
    if (journal.steps.some(followsPrepare)) return true;
    const prompt = await functions.ask('prompt');
    const prepared = await this.prepare(unopened, functions);
    // Together, so that any later step shows that both have spoken.
    record(prompt?.trim() ? { hook: 'prompt', prompt: prompt.trim() } : undefined);
    record(prepared);
    return true;
  }

  private async answer(decided: Decision, journal: Journal): Promise<false> {
    const { reply: content, handoff } = decided;
    journal.record({ step_type: 'hook', payload: decided, handsOff: handoff });
    await journal.end(content ? { step_type: 'final_answer', payload: { content } } : UNANSWERED);
    return false;
  }

  /** `message` then only decides whether a model may see the message after a release. */
  private async leaveToStaff(unopened: Unopened, journal: Journal): Promise<false> {
    const { run } = unopened;
    if (run.is_held_back) {
      const functions = new TeamFunctions(unopened, this.config, journal.signal);
      const passes = await functions.ask('message', { text: run.user_message }).then(mayBeSeen, (error: unknown) => {
        if (!(error instanceof HookFailure)) throw error;
        this.log.warn('A message reaches staff, and will reach no model', {
          run_id: run.id,
          reason: error.message,
          error: error.cause,
        });
      });
      if (passes) await unopened.admit();
    }
    await journal.end(UNANSWERED);
    return false;
  }

  private async prepare(unopened: Unopened, functions: TeamFunctions): Promise<Decision | undefined> {
    const decided = await functions.ask('prepare');
    if (!decided || !Object.keys(decided).length) return undefined;
    const problem = decided.model && (await this.findModelProblem(decided.model, unopened));
    if (problem)
      throw new HookFailure(labelOf('prepare'), `gave the model ${JSON.stringify(decided.model)}, ${problem}`);
    const narrowed = (list: 'tools' | 'knowledge' | 'agents'): string[] | undefined => {
      const [has, kept] = [unopened.spec[list] ?? [], decided[list]];
      return kept && [...new Set([...has, ...kept])].filter((name) => isListedIn(has, name) && isListedIn(kept, name));
    };
    return {
      hook: 'prepare',
      ...decided,
      tools: narrowed('tools'),
      knowledge: narrowed('knowledge'),
      agents: narrowed('agents'),
    };
  }

  private async findModelProblem(model: string, { run }: Unopened): Promise<string | undefined> {
    // The offline model stands in for any.
    if (this.config.isOffline) return undefined;
    if (!this.models.names().includes(model)) return 'which is not configured';
    const payer = this.config.agents.get(run.root_agent ?? run.agent ?? '');
    const needsPrice = Boolean(payer?.dailyUsd ?? payer?.dailyUsdPerUser);
    return needsPrice && !(await this.prices.isKnown(model)) ? 'which has no price for the budget' : undefined;
  }
}

export function mayBeSeen(decided: Pick<Decision, 'reply' | 'handoff'> | undefined): boolean {
  return !decided?.reply || decided.handoff !== undefined;
}

function followsPrepare({ step_type, payload }: Step): boolean {
  return step_type === 'hook' ? payload.hook !== 'message' : step_type !== 'run_resumed';
}

async function screen(
  { user_message, options }: Unopened['run'],
  functions: TeamFunctions,
): Promise<Decision | undefined> {
  const decided = await functions.ask('message', { text: user_message });
  if (decided?.reply ?? decided?.handoff) return { hook: 'message', ...decided };
  const replyTo = async (text: string): Promise<string | undefined> =>
    (await functions.ask('message', { text }))?.reply;

  // A client that sends its own history sends again what was turned away.
  const { history = [], preface, no_client_tools: isTextProtocol } = options;
  const dropped: number[] = [];
  for (let first = 0; first < history.length; first += HISTORY_AT_ONCE) {
    const turns = history.slice(first, first + HISTORY_AT_ONCE);
    const replies = await Promise.all(turns.map(async ({ message }) => message && replyTo(message)));
    dropped.push(...replies.flatMap((refusal, offset) => (refusal ? first + offset : [])));
  }
  // A front end's preface is its page's, and not something that the user typed.
  const dropped_preface = preface && isTextProtocol && (await replyTo(preface)) ? true : undefined;
  return dropped.length || dropped_preface ? { hook: 'message', dropped, dropped_preface } : undefined;
}
