import type { HttpToolConfig } from '#config';
import { messageOf, StartError } from '#errors';
import type { Outbound } from '#outbound';
import { MAY_HAVE_ACTED } from '#runs';
import { shorten } from '#text';
import { fetchText, MAX_RESPONSE_BYTES } from './fetch-text.js';
import { compileSchema } from './json-schema.js';
import type { ToolDefinition } from './tool.types.js';

const ERROR_BODY_TOKENS = 700;

/** A tool from the config file: a POST of its arguments, sent once, whose 2xx body is the result. */
export function defineHttpTool(
  name: string,
  { url, headers, ...declared }: HttpToolConfig,
  place: string,
  outbound: Outbound,
): ToolDefinition {
  return {
    name,
    ...declared,
    findProblem: compileParameters(name, declared.parameters, place),
    async run(args, { userId, sessionId, runId, agent, endUser, idempotencyKey, signal }): Promise<string> {
      const sent = new Headers(headers);
      const ours = {
        'Content-Type': 'application/json',
        'Idempotency-Key': idempotencyKey,
        'X-AgentCore-User-Id': userId,
        'X-AgentCore-Run-Id': runId,
        'X-AgentCore-Session-Id': sessionId,
        'X-AgentCore-Agent': agent,
        'X-AgentCore-End-User': endUser && encodeURIComponent(endUser.id),
      };
      for (const [header, value] of Object.entries(ours)) {
        if (value === undefined) sent.delete(header);
        else sent.set(header, value);
      }
      const request = { method: 'POST', headers: sent, body: JSON.stringify(args), signal };
      const { status, isOk, text, isCut } = await fetchText(outbound, url, request).catch((error: unknown) => {
        if (declared.idempotent) throw error;
        throw new Error(`${messageOf(error)}. ${MAY_HAVE_ACTED}`, { cause: error });
      });
      if (!isOk) {
        const doubt = declared.idempotent || isRefusal(status) ? '' : `${MAY_HAVE_ACTED} `;
        throw new Error(`it answered ${status}. ${doubt}${shorten(text, ERROR_BODY_TOKENS)}`);
      }
      return isCut ? `${text}\n[truncated at ${MAX_RESPONSE_BYTES} bytes]` : text;
    },
  };
}

/** A 5xx may come after the work was done, and so may a redirect, or a proxy's word that it gave up waiting. */
function isRefusal(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 499;
}

function compileParameters(
  name: string,
  parameters: HttpToolConfig['parameters'],
  place: string,
): ToolDefinition['findProblem'] {
  try {
    return compileSchema(parameters, 'arguments');
  } catch (error) {
    throw new StartError(`${place}: httpTools.${name}.parameters is not a valid JSON Schema: ${messageOf(error)}.`);
  }
}
