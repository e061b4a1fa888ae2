import { messageOf } from '#core';
import type { Outbound } from '#outbound';
import { bodyAsText } from './body-text.js';
import { ToolFailure } from './tool-failure.js';

export const MAX_RESPONSE_BYTES = 1024 * 1024;

const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

export interface FetchedText {
  status: number;
  isOk: boolean;
  text: string;
  /** Whether the body went on beyond the limit. */
  isCut: boolean;
}

/** Fetches from a configured address. It follows no redirect, and its errors don't hold the URL, which may have a key. */
export async function fetchText(
  outbound: Outbound,
  url: string,
  init: RequestInit,
  maxBytes: number = MAX_RESPONSE_BYTES,
): Promise<FetchedText> {
  try {
    const response = await outbound.fetch(url, { ...init, redirect: 'manual' });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
    const text = bodyAsText(Buffer.concat(chunks, Math.min(size, maxBytes)), response.headers.get('content-type'));
    return { status: response.status, isOk: response.ok, text, isCut: size > maxBytes };
  } catch (error) {
    throw new ToolFailure(wasNeverSent(error) ? 'none' : 'unknown', describeFetchFailure(error), { cause: error });
  }
}

export function wasNeverSent(error: unknown): boolean {
  return NEVER_SENT.includes((error as { cause?: { code?: string } }).cause?.code ?? '');
}

export function describeFetchFailure(error: unknown): string {
  const { cause = error } = error as Error;
  return `the connection failed (${(cause as NodeJS.ErrnoException).code ?? messageOf(error)})`;
}

/** A 5xx may come after the work was done, and so may a redirect, or a proxy's word that it gave up waiting. */
export function isRefusal(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 499;
}
