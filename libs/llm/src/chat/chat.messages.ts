import type { OpenAI } from 'openai';
import { isBlank, legalCall, ownData, withTurnsTaken } from '../history.js';
import { fieldsOf, isObject } from '../loose-json.js';
import type { AssistantMessage, Message, UserMessage } from '../model.types.js';
import type { Allows } from '../refusals.js';

type WireMessage = OpenAI.ChatCompletionMessageParam;

// What Gemini takes in place of the signature of a call that it did not make.
const NO_SIGNATURE = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** A conversation as Chat Completions spells it, for the model at `origin`. */
export function toChatMessages(messages: Message[], origin: string, allows: Allows): WireMessage[] {
  return withTurnsTaken(messages).map((message): WireMessage => {
    if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.content };
    if (message.role === 'system') return { role: 'system', content: message.content };
    return message.role === 'user' ? userToWire(message) : assistantToWire(message, origin, allows);
  });
}

function userToWire({ content: text, images = [] }: UserMessage): WireMessage {
  const parts = images.map((url) => ({ type: 'image_url' as const, image_url: { url } }));
  return { role: 'user', content: parts.length ? [{ type: 'text', text }, ...parts] : text };
}

function assistantToWire(message: AssistantMessage, origin: string, allows: Allows): WireMessage {
  const { reasoning, signatures } = ownData(message, origin);
  const wire: OpenAI.ChatCompletionAssistantMessageParam & { reasoning_content?: string } = {
    ...(isObject(reasoning) && allows('past_reasoning') && reasoning),
    role: 'assistant',
    content: isBlank(message.content) ? null : message.content,
  };
  if (!message.calls.length) return wire;

  if (wire.reasoning_content === undefined && !allows('calls_without_reasoning')) wire.reasoning_content = '';
  const needsStandIn = !signatures && !allows('unsigned_calls');
  wire.tool_calls = message.calls.map((call) => ({
    id: call.id,
    type: 'function',
    function: legalCall(call),
    extra_content: needsStandIn ? NO_SIGNATURE : fieldsOf(signatures)[call.id],
  }));
  return wire;
}
