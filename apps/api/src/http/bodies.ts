import express, { type RequestHandler } from 'express';
import { messageOf, Refusal } from '#errors';

const MAX_BODY = '1mb';
const FORM_ROUTES = /^\/(auth\/token|api\/v1\/auth\/(login|session\/[^/]+\/name))\/?$/;

/** Reads a form where one is expected, and anything else as JSON, whatever its declared type. */
export function readBodies(): RequestHandler {
  const readForm = express.urlencoded({ extended: false, limit: MAX_BODY });
  const readJson = express.json({ type: () => true, limit: MAX_BODY });
  return (request, response, next) => {
    const read = FORM_ROUTES.test(request.path) && request.is('urlencoded') ? readForm : readJson;
    read(request, response, (error?: unknown) => next(error && toRefusal(error)));
  };
}

function toRefusal(error: unknown): Refusal {
  const { type } = error as { type?: string };
  if (type === 'entity.too.large') return new Refusal('too_large', 'body_too_large', 'A body may be at most 1 MiB.');
  // The parser's message quotes the body, which may hold a password.
  const cause = type === 'entity.parse.failed' ? 'it is not a JSON object' : messageOf(error);
  return new Refusal('unreadable', 'unreadable_body', `The body can't be read: ${cause}.`);
}
