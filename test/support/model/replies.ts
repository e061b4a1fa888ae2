import type { Gate } from '../gate.js';
import type { Json } from '../json.js';

export interface Call {
  name: string;
  /** Sent as it is, so it need not be JSON. */
  arguments: string;
  /** The provider's id for the call. A fresh one if unset. */
  id?: string;
}

export interface Reply {
  content?: string;
  calls?: Call[];
  usage?: Partial<typeof USAGE>;
  /** Sent as an encrypted reasoning item. Responses style only. */
  reasoning?: string;
  /** Characters in each streamed piece. */
  pieceLength?: number;
  /** Waits at the gate after that many pieces (default none). An unstreamed reply waits before it is sent. */
  pause?: { gate: Gate; after?: number };
  /** Ends the response after that many pieces, with no finish reason. */
  cutAfter?: number;
  /** Ends the reply as a limit on its length does. */
  isTruncated?: boolean;
  /** An HTTP error in place of a reply. */
  failure?: { status: number; body: Json; headers?: Record<string, string> };
}

/** What a reply costs unless it says otherwise. `input` includes `cached`, and `output` `reasoning`. */
export const USAGE = { input: 70, cached: 0, output: 30, reasoning: 0 };

export function say(content: string, options: Reply = {}): Reply {
  return { content, ...options };
}

/** A call as a well-behaved model writes it. Pass `thought` or `grounding` to change them, or undefined to omit. */
export function toolCall(name: string, args: Record<string, unknown> = {}): Call {
  const grounding = name === 'ask_user' ? undefined : 'user';
  return { name, arguments: JSON.stringify({ thought: `This calls for ${name}.`, grounding, ...args }) };
}

export function callTool(name: string, args: Record<string, unknown> = {}, options: Reply = {}): Reply {
  return { calls: [toolCall(name, args)], ...options };
}

export function callTools(...calls: Call[]): Reply {
  return { calls };
}

/** An error in OpenAI's shape. `error` may set `message`, `type`, `code` and `param`. */
export function httpError(status: number, error: Json = {}, headers?: Record<string, string>): Reply {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  const body = { error: { message: `Scripted ${status}.`, type, param: null, code: null, ...error } };
  return { failure: { status, body, headers } };
}
