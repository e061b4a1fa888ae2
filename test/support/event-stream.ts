import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Json } from './json.js';
import type { Step } from './trace.js';
import { until } from './until.js';

export interface Frame {
  id?: string;
  event?: string;
  data: Json;
}

/** Reads server-sent events as they arrive. */
export class EventStream {
  readonly frames: Frame[] = [];
  readonly comments: string[] = [];
  private isClosed = false;

  private constructor(readonly response: IncomingMessage) {
    let rest = '';
    response.setEncoding('utf8').on('data', (chunk: string) => {
      const blocks = (rest + chunk).split('\n\n');
      rest = blocks.pop()!;
      for (const block of blocks) this.read(block);
    });
    response.on('close', () => (this.isClosed = true));
  }

  static async open(url: string, headers: Record<string, string> = {}): Promise<EventStream> {
    const [response] = (await once(get(url, { headers, agent: false }), 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`The stream gave ${response.statusCode}: ${await text(response)}`);
    return new EventStream(response);
  }

  /** Waits for the first frame of this type. */
  sees(event: string): Promise<Frame> {
    return until(`a ${event} frame`, () => this.frames.find((frame) => frame.event === event));
  }

  /** Waits for the server to close the stream. */
  async toEnd(seconds?: number): Promise<Frame[]> {
    await until('the stream to end', () => this.isClosed, seconds);
    return this.frames;
  }

  /** Hangs up, and gives what had arrived. */
  close(): Frame[] {
    this.response.destroy();
    return [...this.frames];
  }

  private read(block: string): void {
    const fields = block.split('\n').map((line) => /^([^:]*): ?(.*)$/s.exec(line));
    const valuesOf = (name: string): string[] => fields.flatMap((field) => (field?.[1] === name ? field[2]! : []));
    this.comments.push(...valuesOf(''));
    const data = valuesOf('data').join('\n');
    if (!data) return;
    this.frames.push({ id: valuesOf('id').at(-1), event: valuesOf('event').at(-1), data: JSON.parse(data) });
  }
}

export function stepsOf(frames: Frame[]): Step[] {
  return frames.filter(({ event }) => !/^done$|_delta$/.test(event!)).map(({ data }) => data);
}

/** The text that a client would show: every content delta that no retry or takeover voided. */
export function textOf(frames: Frame[]): string {
  let kept = '';
  let pending = '';
  for (const { event, data } of frames) {
    if (event === 'content_delta') pending += data.delta;
    if (event === 'llm_call') kept += pending;
    if (['llm_call', 'llm_retry', 'run_resumed'].includes(event!)) pending = '';
  }
  return kept + pending;
}
