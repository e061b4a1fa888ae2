import type { ToolSpec } from '../model.types.js';
import { CALL_MARKS } from './written-calls.js';

/** A line that is still undecided at this length is ordinary text. */
const LONGEST_OPENING = 200;

/** Holds a reply's text back from the line on which a written call may begin, so that none is streamed as speech. */
export class CallHolder {
  held = '';
  private state: 'line start' | 'in line' | 'holding' = 'line start';
  private hasReleased = false;

  constructor(private readonly tools: ToolSpec[]) {}

  /** Gives the text that is now known to be no call. */
  add(fragment: string): string {
    if (!this.tools.length) return fragment;
    let released = '';
    for (const piece of fragment.split(/(?<=\n)/)) {
      this.held += piece;
      if (this.state === 'line start') this.state = this.judge();
      if (this.state !== 'in line') continue;
      released += this.held;
      this.held = '';
      this.hasReleased = true;
      if (piece.endsWith('\n')) this.state = 'line start';
    }
    return released;
  }

  private judge(): CallHolder['state'] {
    const compact = this.held.slice(0, LONGEST_OPENING).replace(/\s/g, '');
    // A fence, or JSON with no mark, is a call only if it is the whole reply.
    const start = this.hasReleased ? compact : compact.replace(/^(```[a-z]*|`{1,2}$)/, '');
    const openings = this.hasReleased ? CALL_MARKS : [...CALL_MARKS, ...this.jsonOpenings(start)];
    if (openings.some((opening) => start.startsWith(opening))) return 'holding';
    const mayBecomeOne = this.held.length < LONGEST_OPENING && openings.some((opening) => opening.startsWith(start));
    return mayBecomeOne ? 'line start' : 'in line';
  }

  private jsonOpenings(start: string): string[] {
    if (!/^[[{]/.test(start)) return [];
    return this.tools.flatMap(({ name }) => [
      `{"name":"${name}"`,
      `[{"name":"${name}"`,
      `{"type":"function","name":"${name}"`,
    ]);
  }
}
