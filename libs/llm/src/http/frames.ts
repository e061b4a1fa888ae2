import type { IncomingMessage } from 'node:http';
import { AttemptError } from '../attempt.error.js';
import { type Fields, isObject } from '../loose-json.js';
import { providerError } from './provider-error.js';

/** The most that is held unparsed: one event, or one unstreamed body. */
const MAX_FRAME_CHARACTERS = 32_000_000;
const DRAIN_MS = 1000;

/** Takes one JSON object. Returns true if nothing can follow it. */
export type OnFrame = (frame: Fields) => boolean | void;

/** Gives `onFrame` each event of a stream, or an unstreamed body as the only frame. */
export function readFrames(incoming: IncomingMessage, onFrame: OnFrame, onChunk: () => void): Promise<void> {
  const isStream = /event-stream/i.test(incoming.headers['content-type'] ?? '');
  const parser = isStream ? new EventParser(onFrame) : new BodyParser(onFrame);
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => {
      reject(error);
      incoming.off('data', onData).off('end', onEnd).destroy();
    };
    const onData = (chunk: string): void => {
      try {
        onChunk();
        if (!parser.push(chunk)) return;
        drain(incoming.off('data', onData).off('end', onEnd));
        resolve();
      } catch (error) {
        fail(error as Error);
      }
    };
    const onEnd = (): void => {
      try {
        parser.end();
        resolve();
      } catch (error) {
        fail(error as Error);
      }
    };
    const onBreak = (): void => {
      if (!incoming.readableEnded) reject(new AttemptError('connection_failed', 'The connection broke mid-reply.'));
    };
    incoming.on('data', onData).on('end', onEnd).on('error', onBreak).on('close', onBreak);
    if (incoming.destroyed) onBreak();
  });
}

/** Lets a finished reply's connection go back to the pool, unless the server holds it open. */
function drain(incoming: IncomingMessage): void {
  if (incoming.complete) return;
  const timer = setTimeout(() => incoming.destroy(), DRAIN_MS).unref();
  incoming.once('close', () => clearTimeout(timer));
}

function parseFrame(text: string): Fields {
  let frame: unknown;
  try {
    frame = JSON.parse(text);
  } catch {
    throw new AttemptError('unreadable_reply', `The reply is not JSON. Check the base URL. It was: ${text}`);
  }
  if (!isObject(frame) || frame.error || frame.object === 'error' || frame.type === 'error') throw providerError(frame);
  return frame;
}

function checkSize(length: number): void {
  if (length <= MAX_FRAME_CHARACTERS) return;
  throw new AttemptError('reply_too_large', `One part of the reply is over ${MAX_FRAME_CHARACTERS} characters.`);
}

class BodyParser {
  private text = '';

  constructor(private readonly onFrame: OnFrame) {}

  push(chunk: string): boolean {
    this.text += chunk;
    checkSize(this.text.length);
    return false;
  }

  end(): void {
    this.onFrame(parseFrame(this.text));
  }
}

/** Server-sent events. Only `data` is read, since a frame names its own type. */
class EventParser {
  private line = '';
  private data = '';

  constructor(private readonly onFrame: OnFrame) {}

  /** True once the last frame has come. */
  push(chunk: string): boolean {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      const line = this.line + chunk.slice(start, end);
      this.line = '';
      start = end + 1;
      if (line.startsWith('data:')) this.data += line.slice(5);
      else if ((line === '' || line === '\r') && this.dispatch()) return true;
    }
    this.line += chunk.slice(start);
    checkSize(this.line.length + this.data.length);
    return false;
  }

  /** A last event counts without its blank line, but half a line doesn't. */
  end(): void {
    this.dispatch();
  }

  private dispatch(): boolean {
    const data = this.data.trim();
    this.data = '';
    return data === '[DONE]' || (data !== '' && this.onFrame(parseFrame(data)) === true);
  }
}
