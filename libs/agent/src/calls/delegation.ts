import { randomUUID } from 'node:crypto';
import { MAX_ATTACHMENTS } from '#files';
import {
  type Arguments,
  type Attachment,
  type BackgroundCall,
  type BackgroundState,
  type ToolResult,
  fingerprintOf,
  type InnerRun,
  type Step,
  tokensSpent,
} from '#runs';
import type { ToolWait } from '#tools';
import type { Brief } from '../ports.js';
import type { CallState } from '../program.js';

const MOST_CHILDREN_AT_ONCE = 20;
const MOST_PENDING_CALLS = 20;
/** No cap or budget holds back the run that tells of an outcome, so a model that calls again in each would never stop. */
const MOST_RESULTS_IN_A_ROW = 50;

const PENDING: ToolResult = {
  error: 'pending',
  outcome: 'unknown',
  result:
    'This call is pending: it goes on in the background, and you will get its result in a later message. Do not make it again. Tell the user that it is under way, and not that it is done.',
};

const refuse = (reason: string): ToolResult => ({
  error: 'failed',
  outcome: 'none',
  result: `The call did not run: ${reason}.`,
});

/** Hands calls to runs of their own: to another agent, or to the background. */
export class Delegation {
  private background?: BackgroundState;

  constructor(
    private readonly brief: Brief,
    private readonly steps: readonly Step[],
  ) {}

  /** Children that start together share what is left of their parent's tokens. */
  toAgent(
    call: CallState,
    { agent, version: spec_id, options }: Extract<ToolWait, { for: 'agent' }>,
    args: Arguments,
    childrenAtOnce: number,
  ): InnerRun | ToolResult {
    if (childrenAtOnce > MOST_CHILDREN_AT_ONCE)
      return refuse(`one reply may call at most ${MOST_CHILDREN_AT_ONCE} agents`);
    const max_tokens = this.tokensLeft(childrenAtOnce);
    if (max_tokens !== undefined && max_tokens < 1) return refuse('this run has no tokens left for another agent');
    const attachments = this.filesNamedIn(args);
    if (attachments && 'error' in attachments) return attachments;
    return {
      id: randomUUID(),
      trigger: 'agent',
      agent,
      spec_id,
      message: args.message as string,
      options: { max_tokens, attachments, context: this.brief.clientContext, parent_call_id: call.id, ...options },
    };
  }

  /** Gives the result that the model has for now, and the run to start unless an identical call is pending. */
  async toBackground(
    call: CallState,
    args: Arguments,
    { isAgent, ...checks }: Pick<BackgroundCall, 'provenance' | 'rules' | 'asks'> & { isAgent: boolean },
    childrenAtOnce: number,
  ): Promise<ToolResult & { starts?: InnerRun }> {
    this.background ??= await this.brief.readBackgroundState();
    const { pending, resultsInARow } = this.background;
    const { id: callId, name } = call;
    const fingerprint = fingerprintOf(name, args);
    const earlier = pending.get(fingerprint);
    if (earlier) return { ...PENDING, run_id: earlier };
    if (pending.size >= MOST_PENDING_CALLS) return refuse(`${MOST_PENDING_CALLS} calls are pending already`);
    if (resultsInARow >= MOST_RESULTS_IN_A_ROW)
      return refuse(
        `${MOST_RESULTS_IN_A_ROW} results have come since the user last wrote, so ask them whether to go on`,
      );

    const attachments = isAgent ? this.filesNamedIn(args) : undefined;
    if (attachments && 'error' in attachments) return attachments;

    const id = randomUUID();
    pending.set(fingerprint, id);
    const options = {
      max_tokens: this.tokensLeft(Math.max(childrenAtOnce, 1)),
      attachments,
      context: this.brief.clientContext,
      call: { id: callId, name, arguments: call.arguments, ...checks },
    };
    const starts: InnerRun = {
      id,
      trigger: 'background',
      message: `A background call of ${name}.`,
      options,
      fingerprint,
    };
    return { ...PENDING, run_id: id, starts };
  }

  /** Of this conversation's files. A name that several have, as pasted pictures do, gives them all. */
  private filesNamedIn({ files }: Arguments): Attachment[] | ToolResult | undefined {
    const names = (files ?? []) as string[];
    if (!names.length) return undefined;
    const { history, input } = this.brief;
    const attached = [...history, ...(input.kind === 'workflow' ? [] : [input])].flatMap(
      ({ attachments }) => attachments ?? [],
    );
    const isNamed = ({ id, name }: Attachment, given: string): boolean => given === name || given === id;
    const unknown = names.find((given) => !attached.some((file) => isNamed(file, given)));
    if (unknown !== undefined) return refuse(`no file of this conversation is named ${JSON.stringify(unknown)}`);
    const named = attached.filter((file) => names.some((given) => isNamed(file, given)));
    return [...new Map(named.map((file) => [file.id, file])).values()].slice(-MAX_ATTACHMENTS);
  }

  private tokensLeft(shares: number): number | undefined {
    const left = this.brief.spec.maxTokens - tokensSpent(this.steps);
    return left === Infinity ? undefined : Math.floor(left / shares);
  }
}
