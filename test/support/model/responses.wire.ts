import { randomUUID } from 'node:crypto';
import type { Json } from '../json.js';
import { type FullReply, roleOf, textOf, type Turn, type Wire, type WireEvent } from './wire.js';

function outputOf({ reasoning, content, calls }: FullReply): Json[] {
  const status = 'completed';
  const part = { type: 'output_text', text: content, annotations: [] };
  return [
    reasoning && { type: 'reasoning', id: `rs_${randomUUID()}`, summary: [], encrypted_content: reasoning },
    content && { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', status, content: [part] },
    ...calls.map(({ id, ...call }) => ({ type: 'function_call', id: `fc_${id}`, call_id: id, status, ...call })),
  ].filter(Boolean);
}

function whole(reply: FullReply): Json {
  const { input, cached, output, reasoning } = reply.usage;
  return {
    id: 'resp_scripted',
    object: 'response',
    model: reply.model,
    status: reply.isTruncated ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: reply.isTruncated ? { reason: 'max_output_tokens' } : null,
    output: outputOf(reply),
    usage: {
      input_tokens: input,
      output_tokens: output,
      total_tokens: input + output,
      input_tokens_details: { cached_tokens: cached },
      output_tokens_details: { reasoning_tokens: reasoning },
    },
  };
}

function* itemEvents(item: Json, output_index: number, { split }: FullReply): Iterable<Json> {
  const at = { output_index, item_id: item.id };
  const added = (unwritten: Json): Json => ({
    type: 'response.output_item.added',
    output_index,
    item: { ...item, status: 'in_progress', ...unwritten },
  });
  if (item.type === 'message') {
    const [part] = item.content;
    const inPart = { ...at, content_index: 0 };
    yield added({ content: [] });
    yield { type: 'response.content_part.added', ...inPart, part: { ...part, text: '' } };
    for (const delta of split(part.text)) yield { type: 'response.output_text.delta', ...inPart, delta };
    yield { type: 'response.output_text.done', ...inPart, text: part.text };
    yield { type: 'response.content_part.done', ...inPart, part };
  } else if (item.type === 'function_call') {
    yield added({ arguments: '' });
    for (const delta of split(item.arguments)) yield { type: 'response.function_call_arguments.delta', ...at, delta };
    yield { type: 'response.function_call_arguments.done', ...at, arguments: item.arguments };
  } else {
    yield added({ encrypted_content: undefined });
  }
  yield { type: 'response.output_item.done', output_index, item };
}

export const responsesWire: Wire = {
  style: 'responses',

  turns(body) {
    const turns: Turn[] = body.instructions ? [{ role: 'system', content: body.instructions, calls: [] }] : [];
    for (const item of typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : body.input) {
      if (item.type === 'function_call') {
        if (turns.at(-1)?.role !== 'assistant') turns.push({ role: 'assistant', content: '', calls: [] });
        turns.at(-1)!.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
      } else if (item.type === 'function_call_output') {
        turns.push({ role: 'tool', content: textOf(item.output), calls: [], callId: item.call_id });
      } else if (item.type !== 'reasoning') {
        turns.push({ role: roleOf(item.role), content: textOf(item.content), calls: [] });
      }
    }
    return turns;
  },

  tools: (body) => body.tools ?? [],

  whole,

  events(reply) {
    const response = whole(reply);
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...response.output.flatMap((item: Json, index: number) => [...itemEvents(item, index, reply)]),
      { type: `response.${response.status}`, response },
    ].map((event, sequence_number): WireEvent => ({
      name: event.type,
      data: { ...event, sequence_number },
      isPiece: 'delta' in event,
    }));
  },
};
