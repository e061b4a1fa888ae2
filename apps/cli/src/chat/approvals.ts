import type { AgentCore, Step } from '#client';
import { messageOf } from '#errors';
import { hasStatus } from './connect.js';
import { ask, dropTypedAhead } from './keyboard.js';
import { exactJson } from './printable.js';
import { note } from './screen.js';

type Call = Step<'needs_approval'>['payload'];

const MAX_REASON_LENGTH = 2000;

export function showCall({ name, arguments: args }: Call): void {
  // An end user is not shown the arguments of a call that is for staff to decide.
  if (!args) return note(`${name} needs the approval of staff.`, 'yellow');
  note(`${name} needs approval:\n${exactJson(args)}`, 'yellow');
}

/** Asks about one run's calls, one at a time, while its stream goes on: a call may be decided somewhere else. */
export class Approvals {
  private readonly open = new Map<string, AbortController>();
  private lastInLine = Promise.resolve();

  constructor(
    private readonly api: AgentCore,
    private readonly runId: string,
    private readonly on: { interrupt(): void; error(error: unknown): void },
  ) {}

  request(call: Call): void {
    const question = new AbortController();
    this.open.set(call.call_id, question);
    this.lastInLine = this.lastInLine
      .then(() => this.decide(call, question.signal))
      .catch((error: unknown) => this.on.error(error));
  }

  withdraw(callId: string): void {
    this.open.get(callId)?.abort();
  }

  /** Resolves when the keyboard is free. */
  close(): Promise<void> {
    for (const question of this.open.values()) question.abort();
    return this.lastInLine;
  }

  private async decide(call: Call, signal: AbortSignal): Promise<void> {
    if (signal.aborted || (await this.isDecided(call))) return;
    if (!call.arguments) return showCall(call);
    await dropTypedAhead();
    if (signal.aborted) return;
    showCall(call);
    const decision = await askDecision(signal);
    if (signal.aborted) return note('That no longer needs your decision.');
    if (!decision) {
      void this.close();
      return this.on.interrupt();
    }
    await this.api.approvals.decide(this.runId, call.call_id, decision).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      note(messageOf(error), 'yellow');
    });
  }

  /** A run that is picked up again replays the requests that were answered long ago. */
  private async isDecided({ call_id }: Call): Promise<boolean> {
    const { items: steps } = await this.api.runs.steps(this.runId);
    return steps.some((step) => step.step_type === 'approval' && step.payload.call_id === call_id);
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
