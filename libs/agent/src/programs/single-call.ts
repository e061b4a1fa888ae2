import { type BackgroundCall, callsOf } from '#runs';
import type { Next, Program, Run } from '../program.js';

/** Makes one call, so that a conversation need not wait for it. Its result is the run's answer. */
export class SingleCall implements Program {
  constructor(
    private readonly run: Run,
    private readonly call: BackgroundCall,
  ) {}

  next(): Next {
    const steps = callsOf(this.run.journal.steps).get(this.call.id);
    if (!steps?.result) return { to: 'call', calls: [{ ...this.call, ...steps }] };
    const { result: content, citations, attachments } = steps.result.payload;
    return { to: 'end', ending: { step_type: 'final_answer', payload: { content, citations, attachments } } };
  }
}
