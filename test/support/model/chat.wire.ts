import type { Json } from '../json.js';
import { type FullReply, roleOf, textOf, type Wire } from './wire.js';

function envelope(object: string, { model }: FullReply): Json {
  return { id: 'chatcmpl-scripted', object, created: Math.floor(Date.now() / 1000), model };
}

function usageOf({ usage }: FullReply): Json {
  return {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  };
}

function finishReasonOf({ calls, isTruncated }: FullReply): string {
  if (isTruncated) return 'length';
  return calls.length ? 'tool_calls' : 'stop';
}

export const chatWire: Wire = {
  style: 'chat',

  turns: (body) =>
    body.messages.map((message: Json) => ({
      role: roleOf(message.role),
      content: textOf(message.content),
      calls: (message.tool_calls ?? []).map((call: Json) => ({ id: call.id, ...call.function })),
      callId: message.tool_call_id,
    })),

  tools: (body) => (body.tools ?? []).map((tool: Json) => tool.function),

  whole(reply) {
    const calls = reply.calls.map(({ id, ...call }) => ({ id, type: 'function', function: call }));
    const message = { role: 'assistant', content: reply.content || null, tool_calls: calls.length ? calls : undefined };
    return {
      ...envelope('chat.completion', reply),
      choices: [{ index: 0, message, finish_reason: finishReasonOf(reply) }],
      usage: usageOf(reply),
    };
  },

  *events(reply, body) {
    const head = envelope('chat.completion.chunk', reply);
    const chunk = (delta: Json, finish_reason: string | null = null): Json => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason }],
    });
    yield { data: chunk({ role: 'assistant', content: '' }) };
    for (const content of reply.split(reply.content)) yield { data: chunk({ content }), isPiece: true };
    for (const [index, { id, name, arguments: text }] of reply.calls.entries()) {
      yield { data: chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }) };
      for (const piece of reply.split(text)) {
        yield { data: chunk({ tool_calls: [{ index, function: { arguments: piece } }] }), isPiece: true };
      }
    }
    yield { data: chunk({}, finishReasonOf(reply)) };
    if (body.stream_options?.include_usage) yield { data: { ...head, choices: [], usage: usageOf(reply) } };
    yield { data: '[DONE]' };
  },
};
