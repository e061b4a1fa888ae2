import type { StepPayloads } from '../step.types.js';
import type { ReplyEvent, ShownCall, ShownResult } from './reply-event.js';
import type { ShownStep } from './view.js';

interface OpenCall extends ShownCall {
  isShown: boolean;
  /** Whether it was, or is, the user's to confirm. */
  isConfirmation?: boolean;
  /** Whether it waits for staff, a service or a child. */
  waitsForOthers?: boolean;
}

/** The calls of a reply that have no result yet. One that asks its user something is shown only by `showAsks`. */
export class OpenCalls {
  private readonly open = new Map<string, OpenCall>();

  get asks(): ShownCall[] {
    return [...this.open.values()].filter(({ asks }) => asks);
  }

  get waitForOthers(): boolean {
    return [...this.open.values()].some(({ waitsForOthers }) => waitsForOthers);
  }

  add({ step_type, payload }: ShownStep): ReplyEvent[] {
    if (step_type === 'hook' || !('call_id' in payload)) return [];
    const id = payload.call_id;
    if (step_type === 'tool_result') return this.finish(id, resultIn(payload));
    const call = this.open.get(id) ?? { id, name: 'name' in payload ? payload.name : '', input: {}, isShown: false };
    this.open.set(id, call);
    if ('arguments' in payload) call.input = payload.arguments ?? {};

    if (step_type === 'needs_approval') call.isConfirmation = payload.approver === 'user';
    if (step_type === 'needs_approval' && call.isConfirmation) call.asks = 'confirmation';
    else if (step_type === 'tool_call' && payload.client) Object.assign(call, { asks: 'result', isShown: false });
    else if (step_type === 'approval') call.asks = undefined;
    call.waitsForOthers = !call.asks && (step_type === 'needs_approval' || step_type === 'waiting');
    if (step_type === 'waiting' && payload.connection && payload.url)
      return [...show(call), { kind: 'sign_in', callId: id, connection: payload.connection, url: payload.url }];
    return call.asks ? [] : show(call);
  }

  showAsks(): ReplyEvent[] {
    return [...this.open.values()].flatMap((call) => (call.asks ? show(call) : []));
  }

  cancelAll(): ReplyEvent[] {
    return [...this.open.keys()].flatMap((id) => this.finish(id, { error: 'cancelled' }));
  }

  private finish(callId: string, result: ShownResult): ReplyEvent[] {
    const call = this.open.get(callId);
    if (!call) return [];
    this.open.delete(callId);
    const wasDeclined = call.isConfirmation && 'error' in result && result.error === 'denied';
    return [
      ...show({ ...call, asks: undefined }),
      { kind: 'result', callId, result: wasDeclined ? { declined: true } : result },
    ];
  }
}

function show(call: OpenCall): ReplyEvent[] {
  if (call.isShown) return [];
  call.isShown = true;
  return [{ kind: 'call', call: { id: call.id, name: call.name, input: call.input, asks: call.asks } }];
}

function resultIn({
  error,
  result,
  sent,
}: Pick<StepPayloads['tool_result'], 'error' | 'sent'> & { result?: string }): ShownResult {
  if (sent) return 'error' in sent ? sent : { output: sent.result };
  if (error === 'pending') return { output: { pending: true } };
  return error ? { error } : { output: result ?? null };
}
