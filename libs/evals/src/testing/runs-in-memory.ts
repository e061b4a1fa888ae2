import { randomUUID } from 'node:crypto';
import type { Config, RunsEndUser } from '#config';
import type { RunFacts, Unopened } from '#engine';
import type { AttachedContent } from '#files';
import type { SourceText } from '#provenance';
import {
  type Attachment,
  type BackgroundState,
  callsOf,
  endingStatus,
  type InnerRun,
  type RunOptions,
  type RunStatus,
  type Spec,
  specOfRun,
  statusOfWaits,
  type Step,
  type Turn,
  WORKFLOW_SPEC,
} from '#runs';
import { factsInMemory } from '../facts-in-memory.js';
import { FilesInMemory } from '../files-in-memory.js';

export type RunInMemory = RunFacts['run'] &
  Unopened['run'] & {
    agent: string;
    steps: Step[];
    began_at: Date;
    parent?: RunInMemory;
    /** Of a background call whose outcome the model has yet to be told. */
    fingerprint?: string;
  };

export function statusOf({ steps }: RunInMemory): RunStatus {
  return endingStatus(steps.at(-1)?.step_type ?? '') ?? statusOfWaits(callsOf(steps));
}

export function hasEnded({ steps }: RunInMemory): boolean {
  return endingStatus(steps.at(-1)?.step_type ?? '') !== undefined;
}

export function rootOf(run: RunInMemory): RunInMemory {
  return run.parent ? rootOf(run.parent) : run;
}

/** One conversation, as the database would hold it. */
export class RunsInMemory {
  readonly all: RunInMemory[] = [];
  readonly files: FilesInMemory;
  /** What the model is given of each attached file. */
  readonly contents = new Map<Attachment, AttachedContent>();
  readonly user: RunFacts['user'];
  private readonly ids = { user_id: randomUUID(), session_id: randomUUID() };

  constructor(
    private readonly agent: string,
    endUser: RunsEndUser | undefined,
    private readonly config: Config,
  ) {
    this.user = { name: endUser?.name ?? null, endUser };
    this.files = new FilesInMemory(config.env.MAX_FILE_MB);
  }

  get turns(): RunInMemory[] {
    return this.all.filter(({ parent }) => !parent);
  }

  /** A run that no wait and no earlier turn holds up. */
  nextDue(): RunInMemory | undefined {
    const first = this.turns.find((turn) => !hasEnded(turn));
    return this.all.find((run) => (run.parent ?? run === first) && !hasEnded(run) && statusOf(run) === 'running');
  }

  addTurn(user_message: string, options: RunOptions): RunInMemory {
    const { agent, turns } = this;
    const trigger = options.workflow ? 'workflow' : options.outcome ? 'result' : 'message';
    const before = turns.at(-1);
    return this.add({
      ...this.ids,
      id: randomUUID(),
      agent,
      trigger,
      turn: turns.length + 1,
      user_message,
      options,
      is_answer: trigger === 'message' && before !== undefined && statusOf(before) === 'needs_input',
      is_held_back: trigger === 'message' && Boolean(this.config.agents.get(agent)?.code.message),
      depth: 0,
      parent_run_id: null,
      root_session_id: null,
      root_agent: null,
    });
  }

  addInner(parent: RunInMemory, { id, trigger, agent = parent.agent, message, options, fingerprint }: InnerRun): void {
    this.add({
      id,
      user_id: parent.user_id,
      session_id: id,
      agent,
      trigger,
      turn: 1,
      user_message: message,
      options,
      is_answer: false,
      is_held_back: false,
      depth: parent.depth + Number(trigger === 'agent'),
      parent_run_id: parent.id,
      root_session_id: this.ids.session_id,
      root_agent: this.agent,
      parent,
      fingerprint,
    });
  }

  factsOf(run: RunInMemory): RunFacts {
    const { parent, options, steps } = run;
    const earlier = parent ? [] : this.turns.filter(({ turn, is_held_back }) => turn < run.turn && !is_held_back);
    const history = earlier.map((turn) => this.asTurn(turn));
    const others = this.all.filter((other) => other !== run);
    return {
      ...factsInMemory(history),
      run,
      spec: specOfRun(this.specOf(run), options, steps, this.config.env.MAX_ITERATIONS),
      user: this.user,
      beganAt: run.began_at,
      history,
      files: this.contents,
      toolFiles: this.files,
      brought: this.textsOf(options),
      readBackgroundState: () => Promise.resolve(this.backgroundState()),
      readDoubtfulRuns: () =>
        Promise.resolve(others.map((other) => ({ ...other, is_relative: rootOf(other) === rootOf(run) }))),
      readParent:
        !parent || options.is_step
          ? undefined
          : () => Promise.resolve({ ...this.factsOf(parent), steps: parent.steps, memories: [] }),
    };
  }

  specOf({ agent }: RunInMemory): Spec {
    return this.config.agents.get(agent) ?? WORKFLOW_SPEC.body;
  }

  private add(fields: Omit<RunInMemory, 'steps' | 'began_at'>): RunInMemory {
    const run = { ...fields, steps: [], began_at: new Date() };
    this.all.push(run);
    return run;
  }

  private asTurn(run: RunInMemory): Turn & { brought: SourceText[] } {
    const { outcome, attachments } = run.options;
    return { ...run, outcome, attachments, brought: this.textsOf(run.options) };
  }

  private textsOf({ attachments = [] }: RunOptions): SourceText[] {
    return attachments.flatMap((file) => {
      const content = this.contents.get(file);
      return content?.kind === 'document' ? { text: content.text, source: { kind: 'file', file_id: file.id } } : [];
    });
  }

  private backgroundState(): BackgroundState {
    const { turns } = this;
    return {
      pending: new Map(this.all.flatMap(({ id, fingerprint }) => (fingerprint ? [[fingerprint, id] as const] : []))),
      resultsInARow: turns.length - 1 - turns.findLastIndex(({ trigger }) => trigger === 'message'),
    };
  }
}
