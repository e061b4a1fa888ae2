import type { RunEvent } from '#client';
import { oneLine } from './printable.js';
import { endLine, note, write } from './screen.js';

const LINE_LENGTH = 300;
const AWAITED = {
  sleep: 'its time',
  sign_in: 'a sign-in, which you can do in the console',
  client: 'your result',
  callback: 'its service to call back',
  agent: 'that agent. If it needs an approval, GET /approvals lists it',
};

/** Shows a run's frames. Unless `isLive`, stdout gets only the final answer or question, which nothing can void. */
export class RunView {
  /** How much of the reply that the model is writing has been shown. */
  private shown = 0;
  private lastReply = '';

  constructor(private readonly isLive: boolean) {}

  show(frame: RunEvent): void {
    if (frame.event === 'content_delta') return this.stream(frame.data.delta);
    if (frame.event === 'tool_progress') return this.line(`… ${frame.data.text}`, 'dim');
    if (frame.event === 'done' || frame.event === 'tool_call_delta') return;

    // With an end user's token, a payload has no model, and as a rule no arguments and no result.
    const { step_type, payload } = frame.data;
    switch (step_type) {
      case 'llm_call':
        // The rest, if deltas were lost or there were none.
        this.stream(payload.content.slice(this.shown));
        endLine();
        this.shown = 0;
        this.lastReply = payload.content;
        return;
      case 'llm_retry':
        return this.startAgain(payload.model ? `${payload.model} failed (${payload.code}).` : 'The model failed.');
      case 'run_resumed':
        return this.startAgain('Another worker has taken over.');
      case 'tool_call':
        if (payload.thought) note(`  ${oneLine(payload.thought, LINE_LENGTH)}`);
        return this.line(
          `→ ${payload.name} ${payload.raw_arguments ?? JSON.stringify(payload.arguments) ?? ''}`,
          'cyan',
        );
      case 'waiting':
        return this.line(`… ${payload.name} waits for ${AWAITED[payload.for]}.`, 'dim');
      case 'tool_result':
        return payload.error
          ? this.line(`← ${payload.name} (${payload.error}): ${payload.result ?? 'hidden'}`, 'red')
          : this.line(`← ${payload.name}: ${payload.result ?? 'done'}`, 'dim');
      case 'final_answer':
        this.reply(payload.content);
        if (payload.truncated) note('The model was cut off here.', 'yellow');
        return;
      case 'needs_input':
        this.reply(payload.question);
        return note('The agent is waiting for your answer.', 'yellow');
      case 'run_failed':
        return note(`The run failed (${payload.code}): ${payload.message}`, 'red');
    }
  }

  private line(text: string, style: 'cyan' | 'red' | 'dim'): void {
    note(`  ${oneLine(text, LINE_LENGTH)}`, style);
  }

  private stream(text: string): void {
    if (!this.isLive) return;
    write(text);
    this.shown += text.length;
  }

  private startAgain(why: string): void {
    note(this.shown ? `${why} The unfinished text above is void.` : why, 'yellow');
    this.shown = 0;
  }

  private reply(text: string): void {
    if (!this.isLive || text !== this.lastReply) write(text);
    endLine();
  }
}
