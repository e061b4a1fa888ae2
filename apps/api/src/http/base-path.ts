import type { Request, RequestHandler, Response } from 'express';
import type { Env } from '#config';
import { Refusal } from '#core';

const HEADER = 'X-Forwarded-Prefix';
const MAX_PREFIX_LENGTH = 500;
const PLAIN_PATH = /^(\/(?!\.\.?(\/|$))[\w.~%@:+=-]+)*\/?$/;
const NOT_PLAIN = /[^\w.~%@:+=-]/g;

/**
 * The path under which this request's client reaches the server, such as `/agent`, or '' at the root. Every address
 * that the server hands out starts with it. It needs no escaping in a page or a header.
 */
export function basePathOf(response: Response): string {
  return response.locals.agentCoreBasePath as string;
}

/** It must come before any router with a path, while `baseUrl` is still where the host's Express mounted us. */
export function findBasePath({ PUBLIC_URL }: Env): RequestHandler {
  const configured = PUBLIC_URL && new URL(PUBLIC_URL).pathname;
  return (request, response, next) => {
    const path = configured ?? `${forwardedPrefix(request, response)}/${request.baseUrl}`;
    const segments = path.split('/').filter(Boolean);
    response.locals.agentCoreBasePath = segments.map((segment) => `/${percentEncode(segment)}`).join('');
    next();
  };
}

function forwardedPrefix(request: Request, response: Response): string {
  // Express's own reading of TRUST_PROXY, as for the other X-Forwarded headers.
  const isTrusted = request.app.get('trust proxy fn') as (address: string | undefined, hop: number) => boolean;
  if (!isTrusted(request.socket.remoteAddress, 0)) return '';
  response.vary(HEADER);
  const header = request.get(HEADER) ?? '';
  // Each proxy of a chain adds the part that it has cut off.
  const parts = header.split(',').map((part) => part.trim());
  if (header.length <= MAX_PREFIX_LENGTH && parts.every((part) => PLAIN_PATH.test(part))) return parts.join('');
  throw new Refusal(
    'unreadable',
    'bad_forwarded_prefix',
    `${HEADER} must be a path such as /agent, of at most ${MAX_PREFIX_LENGTH} letters, digits and "/_.~%@:+=-".`,
  );
}

/** A mount path with a parameter, such as `/:tenant`, holds whatever the client sent. Node reads it byte by byte. */
function percentEncode(segment: string): string {
  return segment.replace(NOT_PLAIN, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}
