import { AgentCore, AgentCoreError } from '#client';
import { messageOf } from '#core';
import { Outbound, proxiesIn } from '#outbound';
import { printable } from './printable.js';

const REQUEST_SECONDS = 30;

/** A client that honours the proxy settings. A request with no signal of its own has a time limit. */
export function connect(url: string, token?: string): AgentCore {
  const outbound = new Outbound(proxiesIn(process.env));
  const fetch = (address: string, init: RequestInit): Promise<Response> =>
    outbound.fetch(address, { ...init, signal: init.signal ?? AbortSignal.timeout(REQUEST_SECONDS * 1000) });
  return new AgentCore({ url, token, fetch });
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof AgentCoreError && statuses.includes(error.status);
}

/** A failed request in words that are safe for a terminal, with the cure if it is an option. */
export function explain({ code, message, cause }: AgentCoreError): string {
  if (code === 'unexpected_response') return `${message} Check --url.`;
  if (code !== 'unreachable') return printable(message);
  const reason = printable(messageOf((cause as Error).cause ?? cause));
  return `${message.replace(/\.$/, '')} (${reason}). Start the server, or give its address with --url.`;
}
