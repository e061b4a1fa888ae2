import { parse as parseForm } from 'node:querystring';
import express, { type Request, type RequestHandler } from 'express';
import { messageOf, Refusal } from '#errors';
import type { HistoryBodies } from './history-bodies.js';

const MAX_BODY_BYTES = 1024 * 1024;
const FORM_ROUTES = /^\/(auth\/token|api\/v1\/auth\/(login|session\/[^/]+\/name))\/?$/;
/** Its controller reads the body, once the caller is known. */
const UPLOAD_ROUTE = /^\/files\/?$/i;
const NOT_AN_OBJECT = 'it is not a JSON object';

/** Reads a form where one is expected, and anything else as JSON, whatever its declared type. */
export function readBodies(histories: HistoryBodies): RequestHandler {
  const readForm = express.urlencoded({ extended: false, limit: MAX_BODY_BYTES });
  const readJson = express.json({ type: () => true, limit: MAX_BODY_BYTES });
  return (request, response, next) => {
    if (UPLOAD_ROUTE.test(request.path)) return next();
    const isForm = FORM_ROUTES.test(request.path) && Boolean(request.is('urlencoded'));
    const isHistory = histories.covers(request) && mayBeLarge(request);
    const maxBytes = isHistory ? histories.maxBytes : MAX_BODY_BYTES;
    const goOn = (error?: unknown): void => next(error && toRefusal(error, maxBytes));
    if (request.readableEnded) {
      request.body = bodyReadByHost(request, isForm, maxBytes);
      next();
    } else if (isHistory) histories.read(request, response).then(() => next(), goOn);
    else (isForm ? readForm : readJson)(request, response, goOn);
  };
}

function mayBeLarge({ headers }: Request): boolean {
  return (
    Number(headers['content-length']) > MAX_BODY_BYTES ||
    'transfer-encoding' in headers ||
    'content-encoding' in headers
  );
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
