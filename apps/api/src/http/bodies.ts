import { parse as parseForm } from 'node:querystring';
import { promisify } from 'node:util';
import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import express, { type Request, type Response } from 'express';
import { Config } from '#config';
import { messageOf, Refusal } from '#core';
import { MB } from '#files';
import { callerOf } from '../auth/access.js';
import { BodySlots, noteParsing, SMALL_BODY_BYTES } from './body-slots.js';

const MAX_BODY_BYTES = MB;
const FILES_IN_A_HISTORY = 5;
/** No more than an ordinary body can have. It is the number of values, and not their length, that makes parsing slow. */
const MOST_SEPARATORS = 1024 * 1024;
const SEPARATORS = [',', '[', '{'].map((character) => character.charCodeAt(0));
const NOT_AN_OBJECT = 'it is not a JSON object';
const BODY_KIND = Symbol('kind of body');

/** A `history` is JSON with old photos and all. An `upload` is read by its controller. */
type BodyKind = 'json' | 'form' | 'history' | 'upload';
type Parser = (request: Request, response: Response) => Promise<void>;

/** Without this a route takes JSON, whatever its declared type. */
export const TakesBody = (kind: BodyKind): MethodDecorator => SetMetadata(BODY_KIND, kind);

/** Reads the body. It is the last guard, so that nothing is read for a caller who is unknown or over a limit. */
@Injectable()
export class BodyGuard implements CanActivate {
  private readonly maxBytes: Record<BodyKind, number>;
  private readonly parsers: Partial<Record<BodyKind, Parser>>;
  /** A request for a streamed completion passes the guards twice. */
  private readonly seen = new WeakSet<Request>();

  constructor(
    private readonly reflector: Reflector,
    private readonly slots: BodySlots,
    { env }: Config,
  ) {
    const history = Math.max(1, FILES_IN_A_HISTORY * env.MAX_FILE_MB) * MB;
    this.maxBytes = { json: MAX_BODY_BYTES, form: MAX_BODY_BYTES, history, upload: env.MAX_FILE_MB * MB };
    this.parsers = {
      json: promisify(express.json({ type: () => true, limit: MAX_BODY_BYTES, verify })),
      form: promisify(express.urlencoded({ extended: false, limit: MAX_BODY_BYTES, verify })),
      history: promisify(express.json({ type: () => true, limit: history, verify })),
    };
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<Request>();
    const response = context.switchToHttp().getResponse<Response>();
    if (this.seen.has(request)) return true;
    this.seen.add(request);
    const declared = this.reflector.get<BodyKind | undefined>(BODY_KIND, context.getHandler()) ?? 'json';
    const kind = declared === 'form' && !request.is('urlencoded') ? 'json' : declared;
    const maxBytes = this.maxBytes[kind];
    if (request.readableEnded) {
      if (kind !== 'upload') request.body = bodyReadByHost(request, kind === 'form', maxBytes);
      return true;
    }
    await this.slots.take(
      callerOf(request)?.userId ?? request.ip ?? '',
      await mostBytesOf(request, maxBytes),
      response,
    );
    if (response.closed) throw unreadable('its sender has left');
    await this.parsers[kind]?.(request, response).catch((error: unknown) => {
      throw toRefusal(error, maxBytes);
    });
    return true;
  }
}

async function mostBytesOf(request: Request, maxBytes: number): Promise<number> {
  const { headers } = request;
  if ('content-encoding' in headers) return maxBytes;
  if ('transfer-encoding' in headers) return (await isSmall(request)) ? SMALL_BODY_BYTES : maxBytes;
  return Math.min(Number(headers['content-length'] ?? 0), maxBytes);
}

/** Looks at the start of a body that has no length, and leaves it unread. */
function isSmall(request: Request): Promise<boolean> {
  return new Promise((resolve) => {
    const look = (): void => {
      const start = request.read(SMALL_BODY_BYTES + 1) as Buffer | null;
      if (!start && !request.complete && !request.destroyed) return;
      request.off('readable', look).off('close', look);
      if (start) request.unshift(start);
      resolve((start?.length ?? 0) <= SMALL_BODY_BYTES);
    };
    request.on('readable', look).on('close', look);
    look();
  });
}

function verify(request: object, _: object, body: Buffer): void {
  noteParsing(request);
  if (body.length <= MOST_SEPARATORS) return;
  let count = 0;
  for (const separator of SEPARATORS) {
    for (let at = body.indexOf(separator); at >= 0; at = body.indexOf(separator, at + 1)) {
      count += 1;
      if (count > MOST_SEPARATORS)
        throw new Error(`A body may have at most ${MOST_SEPARATORS} commas and opening brackets.`);
    }
  }
}

/** A host's parser may have left a value, text or bytes in `request.body`. */
function bodyReadByHost({ body, headers }: Request, isForm: boolean, maxBytes: number): unknown {
  const size = Number(headers['content-length'] ?? 0);
  if (size > maxBytes) throw tooLarge(maxBytes);
  if (body === undefined && (size > 0 || headers['transfer-encoding'])) {
    throw unreadable("the host's server has read it, and not left it in the request's `body`");
  }
  let value: unknown = body;
  if (typeof body === 'string' || Buffer.isBuffer(body)) {
    try {
      value = isForm ? parseForm(String(body)) : JSON.parse(String(body) || '{}');
    } catch {
      throw unreadable(NOT_AN_OBJECT);
    }
  }
  if (value !== undefined && typeof value !== 'object') throw unreadable(NOT_AN_OBJECT);
  return value;
}

function toRefusal(error: unknown, maxBytes: number): unknown {
  // Only the parser's own errors have a status.
  if (!('status' in Object(error))) return error;
  const { type } = error as { type?: string };
  if (type === 'entity.too.large') return tooLarge(maxBytes);
  if (type === 'entity.verify.failed') return new Refusal('too_large', 'body_too_large', messageOf(error));
  // The parser's message quotes the body, which may hold a password.
  return unreadable(type === 'entity.parse.failed' ? NOT_AN_OBJECT : messageOf(error));
}

function tooLarge(maxBytes: number): Refusal {
  return new Refusal('too_large', 'body_too_large', `A body may be at most ${maxBytes / MAX_BODY_BYTES} MiB.`);
}

export function unreadable(cause: string): Refusal {
  return new Refusal('unreadable', 'unreadable_body', `The body can't be read: ${cause}.`);
}
