// Anthropic's Messages API, with the refusals that it documents.
import { json, type Respond, stream } from './replies.js';
import type { Seen } from './rig.js';

type Block = Record<string, any>;

const USAGE = { input_tokens: 10, cache_read_input_tokens: 600, cache_creation_input_tokens: 390, output_tokens: 50 };

export const thinking = (text: string): Block => ({ type: 'thinking', thinking: text, signature: `signed:${text}` });
export const text = (value: string): Block => ({ type: 'text', text: value });
export const toolUse = (name: string, input: object): Block => ({ type: 'tool_use', id: `toolu_${name}`, name, input });

export function claudeError(status: number, message: string, type = 'invalid_request_error', headers = {}): Respond {
  return json(status, { type: 'error', error: { type, message } }, headers);
}

/** Answers with these blocks, unless Anthropic would refuse the request. */
export function claude(...content: Block[]): { choose(request: Seen): Respond } {
  return {
    choose({ body }) {
      const [objection] = objectionsTo(body);
      if (objection) return claudeError(400, objection);
      const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
      const message = { type: 'message', id: 'msg_1', role: 'assistant', model: body.model, usage: USAGE };
      if (!body.stream) return json(200, { ...message, content, stop_reason });
      return stream(
        ...opening(...content),
        { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: USAGE.output_tokens } },
        { type: 'message_stop' },
      );
    },
  };
}

/** A stream's events up to the end of these blocks. */
export function opening(...content: Block[]): object[] {
  return [
    { type: 'message_start', message: { id: 'msg_1', role: 'assistant', usage: USAGE } },
    ...content.flatMap(eventsOf),
  ];
}

function eventsOf(block: Block, index: number): object[] {
  const [blank, ...deltas] = {
    text: [{ text: '' }, { type: 'text_delta', text: block.text }],
    thinking: [
      { thinking: '' },
      { type: 'thinking_delta', thinking: block.thinking },
      { type: 'signature_delta', signature: block.signature },
    ],
    redacted_thinking: [{}],
    tool_use: [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }],
  }[block.type];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...blank } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function* objectionsTo(body: Block): Iterable<string> {
  const isThinking = ['enabled', 'adaptive'].includes(body.thinking?.type);
  const blocks = body.messages.flatMap(({ content }) => content);
  if (!body.max_tokens) yield 'max_tokens: Field required';
  if (body.thinking?.budget_tokens >= body.max_tokens)
    yield '`max_tokens` must be greater than `thinking.budget_tokens`';
  if (isThinking && body.temperature !== undefined) yield '`temperature` may only be set to 1 when thinking is enabled';
  if (JSON.stringify(body).split('"cache_control"').length > 5) yield 'A maximum of 4 blocks with cache_control';
  for (const { input_schema } of body.tools ?? []) {
    if (Object.keys(input_schema.properties).some((name) => !/^[\w.-]{1,64}$/.test(name)))
      yield "tools.0.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'";
  }
  for (const block of blocks) {
    if (block.type === 'text' && !block.text.trim()) yield 'text content blocks must be non-empty';
    if (block.type === 'thinking' && block.signature !== `signed:${block.thinking}`)
      yield 'messages.1.content.0: Invalid `signature` in `thinking` block';
    if (block.type === 'image' && block.source.data.length > 5 * 1024 * 1024) yield 'image exceeds 5 MB maximum';
  }
  const isAfterCalls = body.messages.at(-1).content[0].type === 'tool_result';
  if (body.thinking?.type === 'enabled' && isAfterCalls && !body.messages.at(-2).content[0].type.endsWith('thinking'))
    yield 'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.';
}
