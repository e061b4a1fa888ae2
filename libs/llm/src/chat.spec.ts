import { afterEach, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { cleanText } from '#core';
import { answer, begin, callChunk, chunk, DONE, finished, json, refuse, stream } from '../test/replies.js';
import { after, closeRigs, HELLO, startRig } from '../test/rig.js';

afterEach(closeRigs);

const [A, B] = ['{"a":1}', '{"b":2}'];
const tool = { name: 't', description: 'd', parameters: { type: 'object' } };

async function replyTo(response, env = {}) {
  const rig = await startRig(env);
  rig.play(response, answer());
  const reply = await rig.ask();
  expect(rig.failures).toEqual([]);
  return { rig, reply };
}

async function sentFor(rig, messages, model = 'first') {
  await rig.ask({ messages, model });
  return rig.requests.at(-1).body.messages;
}

describe('two calls come out whole', () => {
  const both = (first, second) => [callChunk('t', A, first), callChunk('t', B, second)];

  test.each([
    [
      'OpenAI: interleaved fragments',
      [
        callChunk('t', '', { index: 0, id: 'a' }),
        callChunk('t', '{"b"', { index: 1, id: 'b' }),
        callChunk(undefined, A, { index: 0 }),
        callChunk(undefined, ':2}', { index: 1 }),
      ],
    ],
    ['SDK: odd indexes', both({ index: 1, id: 'a' }, { index: 7, id: 'b' })],
    ['Gemini: no index and an empty id, finishing with "stop"', both({ id: '' }, { id: '' })],
    ['Ollama: every call at index 0', both({ index: 0, id: 'a' }, { index: 0, id: 'b' })],
    ['Ollama: no index', both({ id: 'a' }, { id: 'b' })],
    ['llama.cpp: one id for every call', both({ index: 0, id: 'a' }, { index: 1, id: 'a' })],
    [
      'one id and one index, in fragments',
      [A, B].flatMap((text) => [callChunk('t', '', { index: 0, id: 'a' }), callChunk(undefined, text, { index: 0 })]),
    ],
    [
      'the name and id on every fragment',
      [...A].map((text) => callChunk('t', text, { id: 'a' })).concat(callChunk('t', B, { id: 'b' })),
    ],
    ['arguments as an object', [callChunk('t', { a: 1 }), callChunk('t', { b: 2 })]],
    [
      'Azure: no choices, and no delta',
      [
        { choices: [] },
        ...both({ id: 'a' }, { id: 'b' }),
        chunk({}, 'tool_calls'),
        { choices: [{ finish_reason: null }] },
      ],
    ],
    ['OpenRouter: comment lines', [': PROCESSING\n\n', ...both({ id: 'a' }, { id: 'b' })]],
  ])('%s', async (_, frames) => {
    const { rig, reply } = await replyTo(finished(...frames));
    expect(reply.calls.map((call) => [call.name, call.arguments])).toEqual([
      ['t', A],
      ['t', B],
    ]);
    const shown = (index) =>
      rig.pieces
        .filter((piece) => piece.index === index)
        .map(({ delta }) => delta)
        .join('');
    expect([shown(0), shown(1)]).toEqual([A, B]);
  });
});

describe('a reply', () => {
  test('Mistral: call ids are nine letters or digits; empty arguments mean {}', async () => {
    const { reply } = await replyTo(finished(callChunk('t', '', { id: 'x'.repeat(80) }), callChunk('u', '')));
    const id = expect.stringMatching(/^[A-Za-z0-9]{9}$/);
    expect(reply.calls).toEqual([
      { id, name: 't', arguments: '{}' },
      { id, name: 'u', arguments: '{}' },
    ]);
    expect(reply.calls[0].id).not.toBe(reply.calls[1].id);
  });

  test('Mistral: content may be a list of parts', async () => {
    const content = [
      { type: 'thinking', thinking: [] },
      { type: 'text', text: 'Hi.' },
    ];
    expect((await replyTo(finished(chunk({ content })))).reply.content).toBe('Hi.');
  });

  test('OpenAI: usage comes after the finish reason, with no choices', async () => {
    const usage = { prompt_tokens: 40, completion_tokens: 80, completion_tokens_details: { reasoning_tokens: 64 } };
    const { reply } = await replyTo(stream(chunk({ content: 'Hi.' }, 'stop'), { choices: [], usage }, DONE));
    expect(reply.usage).toEqual({ input: 40, cached: 0, cacheWrite: 0, output: 80, reasoning: 64 });
  });

  test('OpenAI: usage may never come', async () => {
    const { reply } = await replyTo(begin(chunk({ content: 'Hi.', reasoning: 'Hmmmmm' }, 'stop')), {
      LLM_IDLE_TIMEOUT: '1',
    });
    expect(reply.usage).toEqual({ input: 2, cached: 0, cacheWrite: 0, output: 3, reasoning: 2 });
  });

  test('OpenAI: "length" can cut arguments, which never become {}', async () => {
    const cut = await replyTo(stream(callChunk('t', '{"a'), chunk({}, 'length')));
    expect(cut.reply.calls[0].arguments).toBe('{"a');
    const unbegun = await replyTo(stream(callChunk('t', A), callChunk('u', ''), chunk({}, 'length')));
    expect(unbegun.reply.calls.map(({ name }) => name)).toEqual(['t']);
  });

  test('OpenAI: a refusal and content_filter are shown, not retried', async () => {
    expect((await replyTo(finished(chunk({ refusal: 'I cannot.' })))).reply.content).toBe('I cannot.');
    const { reply } = await replyTo(stream(callChunk('t', A), chunk({}, 'content_filter')));
    expect(reply).toMatchObject({ content: expect.stringContaining('content filter'), calls: [] });
  });

  test('unstreamed, it is the same and has no pieces', async () => {
    const call = { id: 'a', function: { name: 't', arguments: '' } };
    const choices = [{ message: { content: 'Hi.', tool_calls: [call, call] }, finish_reason: 'tool_calls' }];
    const { rig, reply } = await replyTo(json(200, { choices }), { STREAM_TOKENS: 'false', CHAT_MODEL: 'gpt-4o-mini' });
    expect(reply).toMatchObject({ content: 'Hi.', calls: [{ name: 't' }, { name: 't' }] });
    expect(rig.requests[0].body).toEqual({ model: 'gpt-4o-mini', messages: [HELLO] });
    expect(rig.pieces).toEqual([]);
  });

  test('any text, split anywhere, comes out clean in both the pieces and the reply', async () => {
    const rig = await startRig();
    const fragment = fc.string({ unit: fc.constantFrom('a', '\0', '\ud83d', '\ude00', 'é', '\n'), maxLength: 3 });
    const property = fc.asyncProperty(fc.array(fragment), async (rest) => {
      const parts = ['\ud83d', '\ude00', ...rest];
      rig.pieces.length = 0;
      rig.play(finished(...parts.flatMap((content) => [chunk({ content }), callChunk('t', content)])));
      const reply = await rig.ask();
      const shown = (kind) =>
        rig.pieces
          .filter((piece) => piece.kind === kind)
          .map(({ delta }) => cleanText(delta))
          .join('');
      expect([reply.content, reply.calls[0].arguments, shown('content'), shown('call')]).toEqual(
        Array(4).fill(cleanText(parts.join(''))),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('survives CRLF and arriving a byte at a time', async () => {
    const bytes = Buffer.from(`data:${JSON.stringify(chunk({ content: 'é😀' }, 'stop'))}\r\n\r\n`);
    const { reply } = await replyTo((response) => {
      begin()(response);
      for (const byte of bytes) response.write(Buffer.of(byte));
      response.end();
    });
    expect(reply.content).toBe('é😀');
  });

  test('junk in any field breaks nothing', async () => {
    const rig = await startRig();
    const junk = fc.jsonValue({ maxDepth: 2 });
    const call = fc.record({
      id: junk,
      index: junk,
      function: fc.oneof(junk, fc.record({ name: junk, arguments: junk })),
    });
    const delta = fc.record({
      content: junk,
      reasoning: junk,
      reasoning_details: junk,
      tool_calls: fc.oneof(junk, fc.array(call)),
    });
    const property = fc.asyncProperty(delta, junk, async (fields, usage) => {
      rig.play(finished(chunk({ content: 'Hi.' }), { ...chunk(fields), usage }));
      expect((await rig.ask()).content).toMatch(/^Hi\./);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe('a request', () => {
  test('OpenAI, Anthropic, llama.cpp: has no temperature, cap, strict, response_format or tool_choice', async () => {
    const rig = await startRig();
    rig.play(answer());
    await rig.ask({ tools: [tool] });
    expect(rig.requests[0].body).toEqual({
      model: 'first',
      messages: [HELLO],
      tools: [{ type: 'function', function: tool }],
      stream: true,
      stream_options: { include_usage: true },
      reasoning_effort: 'medium',
    });
  });

  test.each([
    ['OpenAI: an illegal name', 'a.b '.repeat(30), A, { name: 'a_b_'.repeat(16), arguments: A }],
    ['vLLM, llama.cpp: unreadable arguments', 't', '{"a', { name: 't', arguments: '{}' }],
    ['no name, and arguments that are no object', '', '[1]', { name: 'unnamed', arguments: '{}' }],
  ])('%s in history is made legal', async (_, name, text, expected) => {
    const { rig } = await replyTo(answer());
    const sent = await sentFor(rig, after({ content: '', calls: [{ id: 'abcdefghi', name, arguments: text }] }));
    expect(sent[1].tool_calls).toEqual([{ id: 'abcdefghi', type: 'function', function: expected }]);
  });

  test('has no empty assistant message and no empty list', async () => {
    const { rig } = await replyTo(answer());
    const sent = await sentFor(
      rig,
      ['', 'Hi.'].flatMap((content) => after({ content, calls: [] })),
    );
    expect(sent).toEqual([HELLO, HELLO, { role: 'assistant', content: 'Hi.' }]);
    expect(rig.requests[1].body).not.toHaveProperty('tools');
  });

  test("Mistral: no user message follows a tool's directly", async () => {
    const { rig, reply } = await replyTo(finished(callChunk('t', A)));
    const sent = await sentFor(rig, [...after(reply), HELLO]);
    expect(sent.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant', 'user']);
  });
});

describe('reasoning goes back as it came, and only to its origin', () => {
  const extra_content = { google: { thought_signature: 'private' } };
  const text = { type: 'reasoning.text', index: 0 };
  const sealed = { type: 'reasoning.encrypted', data: 'private' };

  test.each([
    [
      'DeepSeek: reasoning_content, in later turns too',
      [{ reasoning_content: 'pri' }, { reasoning_content: 'vate' }],
      { reasoning_content: 'private' },
    ],
    ['vLLM, Groq: reasoning, never renamed', [{ reasoning: 'pri' }, { reasoning: 'vate' }], { reasoning: 'private' }],
    [
      'OpenRouter: reasoning_details, merged',
      [{ ...text, text: 'pri' }, { ...text, text: 'vate' }, { ...text, signature: 's' }, sealed, sealed].map(
        (detail) => ({ reasoning_details: [detail] }),
      ),
      { reasoning_details: [{ ...text, text: 'private', signature: 's' }, sealed, sealed] },
    ],
  ])('%s', async (_, deltas, expected) => {
    const { rig, reply } = await replyTo(finished(...deltas.map((delta) => chunk(delta)), callChunk('t', A)));
    const history = [...after(reply), HELLO];
    expect((await sentFor(rig, history))[1]).toEqual({
      role: 'assistant',
      content: null,
      tool_calls: expect.anything(),
      ...expected,
    });
    expect(JSON.stringify(await sentFor(rig, history, 'other'))).not.toContain('private');
  });

  test('Gemini: a thought signature, on the same call', async () => {
    const { rig, reply } = await replyTo(finished(callChunk('t', A), callChunk('t', B, { extra_content })));
    expect((await sentFor(rig, after(reply)))[1].tool_calls.map((call) => call.extra_content)).toEqual([
      undefined,
      extra_content,
    ]);
    const { rig: sameNameElsewhere } = await replyTo(answer());
    expect(JSON.stringify(await sentFor(sameNameElsewhere, after(reply)))).not.toContain('private');
  });

  test('Groq: reasoning_content that is refused in history is left out', async () => {
    const { rig, reply } = await replyTo(finished(chunk({ reasoning_content: 'private' }), callChunk('t', A)));
    rig.play(refuse(400, { message: "property 'reasoning_content' is unsupported" }), answer());
    expect((await sentFor(rig, after(reply)))[1]).not.toHaveProperty('reasoning_content');
    expect(rig.failures).toEqual([]);
  });
});
