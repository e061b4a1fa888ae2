import type { HttpToolConfig } from '#config';
import type { Outbound } from '#outbound';
import { fetchText, isRefusal, MAX_RESPONSE_BYTES } from './fetch-text.js';
import { compileParameters, type Place } from './json-schema.js';
import { ToolFailure } from './tool-failure.js';
import { ACCEPTED, type ToolContext, type ToolDefinition } from './tool.types.js';

const CALLBACK_SECONDS = 24 * 60 * 60;

export interface ToolRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: { mediaType: string; text: string };
}

/** A tool from the config file: a POST of its arguments, sent once, whose 2xx body is the result. */
export function defineHttpTool(
  name: string,
  { url, headers, callback, timeout, ...declared }: HttpToolConfig,
  place: Place,
  outbound: Outbound,
): ToolDefinition {
  return {
    name,
    ...declared,
    ...(callback ? { wait: { for: 'callback', seconds: timeout ?? CALLBACK_SECONDS } } : { timeout }),
    findProblem: compileParameters(declared.parameters, place),
    run(args, context): Promise<string | typeof ACCEPTED> {
      const body = { mediaType: 'application/json', text: JSON.stringify(args) };
      return sendToolRequest(outbound, { method: 'POST', url, headers, body }, context);
    },
  };
}

/** Sends a call once, with the headers that say whose it is. A 2xx body is the result, and anything else throws. */
export async function sendToolRequest(
  outbound: Outbound,
  { method, url, headers, body }: ToolRequest,
  { userId, sessionId, runId, agent, endUser, tenant, idempotencyKey, callbackUrl, accessToken, signal }: ToolContext,
): Promise<string | typeof ACCEPTED> {
  const sent = new Headers(headers);
  const ours = {
    'Content-Type': body?.mediaType,
    'Idempotency-Key': idempotencyKey,
    'X-AgentCore-User-Id': userId,
    'X-AgentCore-Run-Id': runId,
    'X-AgentCore-Session-Id': sessionId,
    'X-AgentCore-Agent': agent,
    'X-AgentCore-End-User': endUser && encodeURIComponent(endUser.id),
    'X-AgentCore-Tenant': tenant && encodeURIComponent(tenant),
    'X-AgentCore-Callback-Url': callbackUrl,
  };
  for (const [header, value] of Object.entries(ours)) {
    if (value === undefined) sent.delete(header);
    else sent.set(header, value);
  }
  if (accessToken) sent.set('Authorization', `Bearer ${accessToken}`);
  const request = { method, headers: sent, body: body?.text, signal };
  const { status, isOk, text, isCut } = await fetchText(outbound, url, request);
  if (callbackUrl && status === 202) return ACCEPTED;
  if (!isOk)
    throw new ToolFailure(isRefusal(status) ? 'none' : 'unknown', `it answered ${status}.`, { body: text, status });
  return isCut ? `${text}\n[truncated at ${MAX_RESPONSE_BYTES} bytes]` : text;
}
