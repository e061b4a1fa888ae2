import { parse as parseForm } from 'node:querystring';
import express, { type Request, type RequestHandler } from 'express';
import { messageOf, Refusal } from '#errors';

const MAX_BODY_BYTES = 1024 * 1024;
const FORM_ROUTES = /^\/(auth\/token|api\/v1\/auth\/(login|session\/[^/]+\/name))\/?$/;
/** Its controller reads the body, once the caller is known. */
const UPLOAD_ROUTE = /^\/files\/?$/i;
const NOT_AN_OBJECT = 'it is not a JSON object';

/** Reads a form where one is expected, and anything else as JSON, whatever its declared type. */
export function readBodies(): RequestHandler {
  const readForm = express.urlencoded({ extended: false, limit: MAX_BODY_BYTES });
  const readJson = express.json({ type: () => true, limit: MAX_BODY_BYTES });
  return (request, response, next) => {
    if (UPLOAD_ROUTE.test(request.path)) return next();
    const isForm = FORM_ROUTES.test(request.path) && Boolean(request.is('urlencoded'));
    if (!request.readableEnded)
      return (isForm ? readForm : readJson)(request, response, (error?: unknown) => next(error && toRefusal(error)));
    request.body = bodyReadByHost(request, isForm);
    next();
  };
}

/** A host's parser may have left a value, text or bytes in `request.body`. */
function bodyReadByHost({ body, headers }: Request, isForm: boolean): unknown {
  const size = Number(headers['content-length'] ?? 0);
  if (size > MAX_BODY_BYTES) throw tooLarge();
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

function toRefusal(error: unknown): Refusal {
  const { type } = error as { type?: string };
  if (type === 'entity.too.large') return tooLarge();
  // The parser's message quotes the body, which may hold a password.
  return unreadable(type === 'entity.parse.failed' ? NOT_AN_OBJECT : messageOf(error));
}

function tooLarge(): Refusal {
  return new Refusal('too_large', 'body_too_large', 'A body may be at most 1 MiB.');
}

export function unreadable(cause: string): Refusal {
  return new Refusal('unreadable', 'unreadable_body', `The body can't be read: ${cause}.`);
}
