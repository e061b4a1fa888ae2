import type { Json } from '../json.js';
import type { Call, USAGE } from './replies.js';

/** One message of a request, the same for both API styles. */
export interface Turn {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  calls: Required<Call>[];
  /** The call that a tool message answers. */
  callId?: string;
}

export interface OfferedTool {
  name: string;
  description: string;
  parameters: Json;
  strict?: boolean;
}

/** A reply with its defaults filled in. */
export interface FullReply {
  model: string;
  content: string;
  calls: Required<Call>[];
  usage: typeof USAGE;
  reasoning?: string;
  isTruncated?: boolean;
  split(text: string): string[];
}

export interface WireEvent {
  name?: string;
  data: Json;
  /** Whether it carries text or arguments. Pauses and cuts count only these. */
  isPiece?: boolean;
}

/** One API style: how its requests are read and its replies written. */
export interface Wire {
  style: 'chat' | 'responses';
  turns(body: Json): Turn[];
  tools(body: Json): OfferedTool[];
  whole(reply: FullReply): Json;
  events(reply: FullReply, body: Json): Iterable<WireEvent>;
}

export function textOf(content: Json): string {
  return Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '');
}

export function roleOf(role: Json): Turn['role'] {
  return role === 'developer' ? 'system' : role;
}
