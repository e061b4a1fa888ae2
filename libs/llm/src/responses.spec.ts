import { afterEach, expect, test } from '@jest/globals';
import { json, refuse, stream } from '../test/replies.js';
import { after, closeRigs, HELLO, startRig } from '../test/rig.js';

afterEach(closeRigs);

const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' };
const part = { type: 'output_text', text: 'Let me see.', annotations: [] };
const message = {
  type: 'message',
  id: 'msg_1',
  role: 'assistant',
  status: 'completed',
  phase: 'commentary',
  content: [part],
};
const call = { type: 'function_call', id: 'fc_1', call_id: 'theirs', name: 't', arguments: '{"a":1}' };
const usage = { input_tokens: 40, output_tokens: 80, output_tokens_details: { reasoning_tokens: 64 } };
const event = (name, fields) => ({ type: `response.${name}`, ...fields });

function events(...output) {
  const deltas = (item) => [...(item.arguments ?? item.content?.[0].text ?? '')];
  return [
    event('created', { response: { output: [], error: null } }),
    ...output.flatMap((item, output_index) => [
      event('output_item.added', { output_index, item: { type: item.type, name: item.name } }),
      ...deltas(item).map((delta) =>
        event(item.name ? 'function_call_arguments.delta' : 'output_text.delta', { output_index, delta }),
      ),
      event('output_item.done', { output_index, item }),
    ]),
    event('completed', { response: { output, usage } }),
  ];
}

const done = stream(...events(message));

async function start(first, env = {}) {
  const rig = await startRig({ OPENAI_API_STYLE: 'responses', ...env });
  rig.play(first, done);
  return rig;
}

async function inputFor(rig, reply, model = 'first') {
  await rig.ask({ messages: after(reply), model });
  return rig.requests.at(-1).body.input;
}

test('OpenAI: sends store: false, include and an explicit strict', async () => {
  const rig = await start(done);
  const tool = { name: 't', description: 'd', parameters: {} };
  await rig.ask({ tools: [tool] });
  expect(rig.requests[0].url).toBe('/v1/responses');
  expect(rig.requests[0].body).toEqual({
    model: 'first',
    input: [HELLO],
    tools: [{ type: 'function', ...tool, strict: false }],
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { effort: 'medium' },
  });
});

test.each([
  ['streamed', stream(...events(reasoning, message, call)), 'true'],
  ['unstreamed', json(200, { status: 'completed', error: null, output: [reasoning, message, call], usage }), 'false'],
])(
  'OpenAI: %s items are replayed in order, with their phase, and answered by call_id',
  async (_, response, STREAM_TOKENS) => {
    const rig = await start(response, { STREAM_TOKENS });
    const reply = await rig.ask();
    expect(reply).toMatchObject({
      content: part.text,
      calls: [{ name: 't', arguments: call.arguments }],
      usage: { input: 40, output: 80, reasoning: 64 },
    });
    expect(rig.pieces.map(({ delta }) => delta).join('')).toBe(
      STREAM_TOKENS === 'true' ? part.text + call.arguments : '',
    );
    const call_id = reply.calls[0].id;
    expect(await inputFor(rig, reply)).toEqual([
      HELLO,
      reasoning,
      message,
      { ...call, call_id },
      { type: 'function_call_output', call_id, output: 'ok' },
    ]);
  },
);

test('OpenAI: reasoning goes with what followed it, or not at all', async () => {
  const rig = await start(stream(...events(reasoning, message, call, { ...reasoning, id: 'rs_last' })));
  const reply = await rig.ask();
  expect(JSON.stringify(await inputFor(rig, reply))).toMatch(/^(?!.*rs_last).*rs_1/);
  expect(await inputFor(rig, { ...reply, calls: [] })).toEqual([HELLO, { role: 'assistant', content: part.text }]);
  expect(JSON.stringify(await inputFor(rig, reply, 'other'))).not.toMatch(/sealed|"id"|phase/);
});

test('reasoning that is only an id is not replayed, but the phase is', async () => {
  const rig = await start(stream(...events({ ...reasoning, encrypted_content: null }, message)));
  expect(await inputFor(rig, await rig.ask())).toEqual([
    HELLO,
    { role: 'assistant', content: part.text, phase: 'commentary' },
  ]);
});

test('reasoning that the provider can no longer read does not break the session', async () => {
  const rig = await start(stream(...events(reasoning, call)));
  const reply = await rig.ask();
  rig.play(refuse(400, { message: 'The encrypted content could not be verified.' }), done);
  expect(JSON.stringify(await inputFor(rig, reply))).not.toContain('sealed');
  expect(rig.requests.at(-1).body.include).toHaveLength(1);
});

test.each([
  ['OpenAI: response.failed', [event('failed', { response: { error: { code: 'server_error' } } })], 'server_error'],
  [
    'OpenAI: response.incomplete with no text',
    [event('incomplete', { response: { output: [reasoning] } })],
    'empty_reply',
  ],
  ['OpenAI: an overflow as an error event', [{ type: 'error', code: 'context_length_exceeded' }], 'context_overflow'],
  ['a stream with no last event', events(message).slice(0, -1), 'incomplete_reply'],
])('%s is a failed attempt', async (_, frames, code) => {
  const rig = await start(stream(...frames), { FALLBACK_MODELS: 'second' });
  await rig.ask();
  expect(rig.failures.map((failure) => failure.code)).toEqual([code]);
});

test.each([
  ['response.incomplete keeps its text', { output: [message] }, part.text],
  [
    'a refusal is shown',
    { output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'I cannot.' }] }] },
    'I cannot.',
  ],
  ['content_filter is shown', { incomplete_details: { reason: 'content_filter' } }, 'content filter'],
])('OpenAI: %s', async (_, response, text) => {
  const rig = await start(stream(event('incomplete', { response })));
  expect((await rig.ask()).content).toContain(text);
  expect(rig.failures).toEqual([]);
});

test.each([
  ['include', { param: 'include', message: 'Encrypted content is not supported with this model.' }],
  ['reasoning', { param: 'reasoning.effort', message: 'Unsupported parameter.' }],
])('a refused %s is dropped', async (field, error) => {
  const rig = await start(refuse(400, error));
  await rig.ask();
  await rig.ask();
  expect(rig.requests.map(({ body }) => field in body)).toEqual([true, false, false]);
});

test('an error that uses the word "include" drops nothing', async () => {
  const rig = await start(refuse(400, { message: 'The input must include a message.' }));
  await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_rejected' });
});
