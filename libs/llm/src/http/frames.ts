import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { parseJson } from '#core';
import { AttemptError } from '../attempt.error.js';
import { type Fields, isObject } from '../loose-json.js';
import { providerError } from './provider-error.js';
import type { OpenResponse } from './sdk.client.js';

/** The most that is held unparsed: one event, or one unstreamed body. */
const MAX_FRAME_CHARACTERS = 32_000_000;
const DRAIN_MS = 1000;

/** Takes one JSON object. Returns true if nothing can follow it. */
export type OnFrame = (frame: Fields) => boolean | void;

/** Gives `onFrame` each event of a stream, or an unstreamed body as the only frame. */
export function readFrames(
  { incoming, contentType }: OpenResponse,
  onFrame: OnFrame,
  onChunk: () => void,
): Promise<void> {
  const isStream = /event-stream/i.test(contentType);
  const parser = isStream ? new EventParser(onFrame) : new BodyParser(onFrame);
  const decoder = new StringDecoder();
  return new Promise((resolve, reject) => {
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        const failure = error as Error;
        reject(failure);
        incoming.off('data', onData).off('end', onEnd).destroy();
      }
    };
    const onData = (chunk: Buffer): void =>
      guarded(() => {
        onChunk();
        if (!parser.push(decoder.write(chunk))) return;
        drain(incoming.off('data', onData).off('end', onEnd));
        resolve();
      });
    const onEnd = (): void => guarded(() => resolve(parser.end()));
    const onBreak = (): void => {
      if (!incoming.readableEnded) reject(new AttemptError('connection_failed', 'The connection broke mid-reply.'));
    };
    incoming.on('data', onData).on('end', onEnd).on('error', onBreak).on('close', onBreak);
    if (incoming.destroyed) onBreak();
  });
}

/** Lets a finished reply's connection go back to the pool, unless the server holds it open. */
function drain(incoming: Readable): void {
  const timer = setTimeout(() => incoming.destroy(), DRAIN_MS).unref();
  incoming.once('close', () => clearTimeout(timer));
}

function parseFrame(text: string): Fields {
  const frame = parseJson(text);
  if (frame === undefined)
    throw new AttemptError('unreadable_reply', `The reply is not JSON. Check the base URL. It was: ${text}`);
  if (!isObject(frame) || frame.error || frame.object === 'error' || frame.type === 'error') throw providerError(frame);
  return frame;
}

function tooLarge(): AttemptError {
  return new AttemptError('reply_too_large', `One part of the reply is over ${MAX_FRAME_CHARACTERS} characters.`);
}

class BodyParser {
  private text = '';

  constructor(private readonly onFrame: OnFrame) {}

  push(chunk: string): boolean {
    this.text += chunk;
    if (this.text.length > MAX_FRAME_CHARACTERS) throw tooLarge();
    return false;
  }

  end(): void {
    this.onFrame(parseFrame(this.text));
  }
}

/** Server-sent events. Only `data` is read, since a frame names its own type. */
class EventParser {
  private isFinished = false;
  private isAtLineEnd = false;
  private readonly parser = createParser({
    maxBufferSize: MAX_FRAME_CHARACTERS,
    onEvent: ({ data }) => this.dispatch(data.trim()),
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });

  constructor(private readonly onFrame: OnFrame) {}

  /** True once the last frame has come. */
  push(chunk: string): boolean {
    this.parser.feed(chunk);
    this.isAtLineEnd = chunk.endsWith('\n');
    return this.isFinished;
  }

  /** A last event counts without its blank line, but half a line doesn't. */
  end(): void {
    if (this.isAtLineEnd) this.parser.feed('\n');
  }

  private dispatch(data: string): void {
    if (this.isFinished || !data) return;
    this.isFinished = data === '[DONE]' || this.onFrame(parseFrame(data)) === true;
  }
}
