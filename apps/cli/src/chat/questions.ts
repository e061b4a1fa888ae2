import type { AgentCore, Step } from '#client';
import { messageOf } from '#core';
import { hasStatus } from './connect.js';
import { ask, dropTypedAhead } from './keyboard.js';
import { exactJson, oneLine } from './printable.js';
import { note } from './screen.js';

type Call = Step<'needs_approval'>['payload'];
type ClientCall = Step<'waiting'>['payload'];
type AnswerType = 'approval' | 'tool_result';

const MAX_REASON_LENGTH = 2000;
const NAME_LENGTH = 64;

export function showCall({ name, arguments: args }: Call): void {
  // An end user is not shown the arguments of a call that is for staff to decide.
  if (!args) return note(`${name} needs the approval of staff.`, 'yellow');
  note(`${name} needs approval:\n${exactJson(args)}`, 'yellow');
}

/** Asks about one run's calls, one at a time, while its stream goes on: a call may be answered somewhere else. */
export class Questions {
  private readonly open = new Map<string, AbortController>();
  private lastInLine = Promise.resolve();

  constructor(
    private readonly api: AgentCore,
    private readonly runId: string,
    private readonly on: { interrupt(): void; error(error: unknown): void },
  ) {}

  askForDecision(call: Call): void {
    this.enqueue(call.call_id, 'approval', async (signal) => {
      showCall(call);
      if (!call.arguments) return;
      const decision = await askDecision(signal);
      await this.send(decision, signal, (body) => this.api.approvals.decide(this.runId, call.call_id, body));
    });
  }

  /** The person at the terminal does what a page would. */
  askForResult({ call_id, name }: ClientCall): void {
    this.enqueue(call_id, 'tool_result', async (signal) => {
      const typed = await ask(`The result of ${oneLine(name, NAME_LENGTH)}: `, { signal });
      await this.send(typed, signal, (result) => this.api.runs.sendResult(this.runId, call_id, { result }));
    });
  }

  withdraw(callId: string): void {
    this.open.get(callId)?.abort();
  }

  /** Resolves when the keyboard is free. */
  close(): Promise<void> {
    for (const question of this.open.values()) question.abort();
    return this.lastInLine;
  }

  private enqueue(callId: string, answeredBy: AnswerType, question: (signal: AbortSignal) => Promise<void>): void {
    const withdrawal = new AbortController();
    const { signal } = withdrawal;
    this.open.set(callId, withdrawal);
    this.lastInLine = this.lastInLine
      .then(async () => {
        if (signal.aborted || (await this.isAnswered(callId, answeredBy))) return;
        await dropTypedAhead();
        if (!signal.aborted) await question(signal);
      })
      .catch((error: unknown) => this.on.error(error));
  }

  /** `answer` is undefined after Ctrl-C or Ctrl-D. */
  private async send<Answer>(
    answer: Answer | undefined,
    signal: AbortSignal,
    post: (answer: Answer) => Promise<void>,
  ): Promise<void> {
    if (signal.aborted) return note('That no longer needs your decision.');
    if (answer === undefined) {
      void this.close();
      return this.on.interrupt();
    }
    await post(answer).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      note(messageOf(error), 'yellow');
    });
  }

  /** A run that is picked up again replays the requests that were answered long ago. */
  private async isAnswered(callId: string, answeredBy: AnswerType): Promise<boolean> {
    const { items: steps } = await this.api.runs.steps(this.runId);
    return steps.some(
      ({ step_type, payload }) => step_type === answeredBy && 'call_id' in payload && payload.call_id === callId,
    );
  }
}

async function askDecision(signal: AbortSignal): Promise<{ approved: boolean; reason?: string } | undefined> {
  for (;;) {
    const answer = await ask('Approve? [y/n] ', { signal });
    if (answer === undefined) return undefined;
    if (/^y(es)?$/i.test(answer)) return { approved: true };
    if (!/^no?$/i.test(answer)) continue;
    const reason = await ask('Reason, for the agent (optional): ', { signal });
    if (reason === undefined) return undefined;
    if (reason.length <= MAX_REASON_LENGTH) return { approved: false, reason: reason || undefined };
    note(`A reason is at most ${MAX_REASON_LENGTH} characters.`, 'red');
  }
}
