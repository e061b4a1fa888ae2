import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Config } from '#config';
import { Refusal } from '#core';

const LOOPBACK_ADDRESS = /^(::1|(::ffff:)?127\.[\d.]+)$/;
const LOOPBACK_HOST = /^(localhost|\[::1\]|127(\.\d{1,3}){3})(:\d+)?$/i;
const OF_A_PROXY = /^(forwarded$|x-forwarded-)/;

/** Whether somebody at this machine sent it. A host's server may be a proxy that says nothing. */
export function isLocalRequest({ socket, headers }: IncomingMessage, { hasHost }: Config): boolean {
  return (
    !hasHost &&
    LOOPBACK_ADDRESS.test(socket.remoteAddress ?? '') &&
    LOOPBACK_HOST.test(headers.host ?? '') &&
    !Object.keys(headers).some((name) => OF_A_PROXY.test(name))
  );
}

/** Why a request may not read `/metrics`, if it may not. */
export function findMetricsRefusal(request: IncomingMessage, config: Config): Refusal | undefined {
  const { METRICS_TOKEN } = config.env;
  const [, sent = ''] = /^Bearer +(.+)/i.exec(request.headers.authorization ?? '') ?? [];
  if (isLocalRequest(request, config) || (METRICS_TOKEN && timingSafeEqual(hashOf(sent), hashOf(METRICS_TOKEN))))
    return undefined;
  return new Refusal('unauthenticated', 'invalid_token', 'Send METRICS_TOKEN, as "Authorization: Bearer <token>".');
}

function hashOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
