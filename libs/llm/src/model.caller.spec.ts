import { getEventListeners } from 'node:events';
import { afterEach, describe, expect, test } from '@jest/globals';
import { answer, begin, callChunk, chunk, DONE, finished, json, refuse, stream } from '../test/replies.js';
import { closeRigs, HELLO, KEY, startRig } from '../test/rig.js';

afterEach(closeRigs);

const RING = { FALLBACK_MODELS: 'second,third' };
const asked = (rig) => rig.requests.map(({ body }) => body.model);
const codes = (rig) => rig.failures.map(({ code }) => code);
const silent = () => {};

describe('the ring', () => {
  test("goes round once from the session's model, with the tools, and says what each answered", async () => {
    const rig = await startRig({ ...RING, LLM_MAX_ATTEMPTS: '2' });
    rig.play({ choose: ({ body }) => refuse(503, { message: `${body.model} is busy` }) });
    await expect(
      rig.ask({ model: 'second', tools: [{ name: 't', description: 'd', parameters: {} }] }),
    ).rejects.toMatchObject({
      code: 'llm_unavailable',
      message: expect.stringMatching(/second is busy.*third is busy.*first is busy/),
    });
    expect(asked(rig)).toEqual(['second', 'second', 'third', 'third', 'first', 'first']);
    expect(rig.failures.map(({ model }) => model)).toEqual(asked(rig));
    expect(rig.requests.every(({ body }) => body.tools.length === 1)).toBe(true);
  });

  test('a model outside the ring goes first', async () => {
    const rig = await startRig(RING);
    rig.play(refuse(404));
    await expect(rig.ask({ model: 'other' })).rejects.toMatchObject({ code: 'llm_rejected' });
    expect(asked(rig)).toEqual(['other', 'first', 'second', 'third']);
  });

  test.each([408, 409, 429, 500, 503])('%i is retried, and never by the SDK', async (status) => {
    const rig = await startRig();
    rig.play(refuse(status), answer());
    await rig.ask();
    expect([rig.requests.length, rig.failures.length]).toEqual([2, 1]);
  });

  test.each([
    ['OpenAI: insufficient_quota', refuse(429, { type: 'insufficient_quota' }), 'quota_exceeded'],
    ['OpenRouter: 402 for no credit', refuse(402), 'quota_exceeded'],
    ['a bad key', refuse(401), 'unauthorized'],
    ['a Retry-After that passes the deadline', refuse(429, {}, { 'retry-after': '301' }), 'rate_limited'],
    [
      'a Retry-After date that passes the deadline',
      refuse(503, {}, { 'retry-after': new Date(Date.now() + 1e7).toUTCString() }),
      'server_error',
    ],
    ['a redirect', json(307, {}, { location: '/elsewhere' }), 'rejected'],
    ['an overflow with nothing to shrink', refuse(400, { code: 'context_length_exceeded' }), 'context_overflow'],
    ['too much text', finished(chunk({ content: 'x'.repeat(2_000_001) })), 'reply_too_large'],
    ['too many calls', finished(...Array(129).fill(callChunk('t', '{}'))), 'reply_too_large'],
    ['a line with no end', begin('x'.repeat(32_000_001)), 'reply_too_large'],
  ])('%s moves on at once', async (_, response, code) => {
    const rig = await startRig(RING);
    rig.play(response, answer());
    expect((await rig.ask()).model).toBe('second');
    expect(codes(rig)).toEqual([code]);
  });

  test.each([
    ['retry-after-ms, before Retry-After', { 'retry-after-ms': '150', 'retry-after': '9999' }],
    ['Retry-After', { 'retry-after': '0.15' }],
  ])('OpenAI: a retry waits for %s', async (_, headers) => {
    const rig = await startRig();
    rig.play(refuse(429, {}, headers), answer());
    await rig.ask();
    expect(rig.requests[1].at - rig.requests[0].at).toBeGreaterThan(145);
  });

  test('calls share a rate limit that one has met, and outlast it however many attempts it takes', async () => {
    const rig = await startRig({ LLM_MAX_ATTEMPTS: '2' });
    rig.play(...Array(5).fill(refuse(429, {}, { 'retry-after': '0.05' })), answer());
    const others: Promise<unknown>[] = [];
    const onFailedAttempt = () =>
      queueMicrotask(() => others.length || others.push(...Array.from({ length: 20 }, () => rig.ask())));
    await rig.ask({ onFailedAttempt });
    await Promise.all(others);
    const refusedAt = rig.requests.slice(0, 6).map(({ at }) => at);
    expect(refusedAt.slice(1).filter((at, index) => at - refusedAt[index] < 40)).toEqual([]);
    expect(rig.requests).toHaveLength(5 + 21);
  });

  test('a rate limit that never ends is given up at the deadline', async () => {
    const rig = await startRig({ LLM_TOTAL_TIMEOUT: '0.5' });
    rig.play(refuse(429, {}, { 'retry-after': '0.2' }));
    await expect(rig.ask()).rejects.toThrow('rate_limited');
  });

  test('the wait doubles', async () => {
    const rig = await startRig({ LLM_RETRY_BASE_MS: '60' });
    rig.play(refuse(500), refuse(500), answer());
    await rig.ask();
    expect(rig.requests[1].at - rig.requests[0].at).toBeGreaterThan(55);
    expect(rig.requests[2].at - rig.requests[1].at).toBeGreaterThan(115);
  });

  test.each([
    ['OpenAI: context_length_exceeded', refuse(400, { code: 'context_length_exceeded' })],
    ['OpenAI: context_length_exceeded inside the stream', stream({ error: { code: 'context_length_exceeded' } })],
    ['llama.cpp: exceed_context_size_error', refuse(500, { type: 'exceed_context_size_error' })],
    [
      "vLLM: the model's maximum context length",
      json(400, { message: "This model's maximum context length is 8 tokens." }),
    ],
  ])('%s shrinks and asks the same model again', async (_, overflow) => {
    const rig = await startRig({ ...RING, LLM_MAX_ATTEMPTS: '1' });
    rig.play(overflow, answer());
    const messages = [HELLO, HELLO];
    await rig.ask({ messages, shrink: () => Boolean(messages.pop()) });
    expect(rig.requests.map(({ body }) => [body.model, body.messages.length])).toEqual([
      ['first', 2],
      ['first', 1],
    ]);
  });
});

describe('a failed attempt', () => {
  const half = chunk({ content: 'Half' });
  const reset = (response) => {
    begin(half)(response);
    response.write(':\n', () => response.destroy());
  };

  test.each([
    ['SDK: a stream closed early', stream(half), 'incomplete_reply'],
    ['SDK: no finish reason before [DONE]', stream(half, DONE), 'incomplete_reply'],
    ['SDK: a 200 with a JSON error', refuse(200), 'server_error'],
    ['a reset', reset, 'connection_failed'],
    ['a reset before the headers', (response) => response.destroy(), 'connection_failed'],
    ['a web page', (response) => response.end('<html>'), 'unreadable_reply'],
    [
      'OpenRouter: an error chunk after 200',
      stream(half, { error: { code: 502 }, ...chunk({}, 'error') }),
      'server_error',
    ],
    ['Groq: tool_use_failed', refuse(400, { code: 'tool_use_failed' }), 'tool_use_failed'],
    ['a blank reply', answer(' \n'), 'empty_reply'],
  ])('%s is retried', async (_, response, code) => {
    const rig = await startRig();
    rig.play(response, answer('Whole.'));
    expect((await rig.ask()).content).toBe('Whole.');
    expect(codes(rig)).toEqual([code]);
  });

  test('OpenAI: "length" with no text ends as empty_reply', async () => {
    const rig = await startRig();
    rig.play(stream(chunk({}, 'length')));
    await expect(rig.ask()).rejects.toMatchObject({ code: 'empty_reply' });
    expect(rig.failures).toHaveLength(3);
  });

  test.each([
    ['Gemini: an error body is an array', [{ error: { code: 400, message: 'The cause.' } }]],
    ['Mistral: an error has no wrapper', { object: 'error', message: 'The cause.' }],
    ['an error is a bare string', { error: 'The cause.' }],
  ])('%s', async (_, body) => {
    const rig = await startRig();
    rig.play(json(400, body));
    await expect(rig.ask()).rejects.toThrow('first (rejected): HTTP 400: The cause.');
  });

  test('shows no part of a key, even where the message is cut', async () => {
    const rig = await startRig();
    rig.play(refuse(401, { message: `${KEY} `.repeat(200) }));
    const error = await rig.ask().catch((thrown) => thrown);
    expect(error.message).toContain('[redacted]');
    expect(error.message + JSON.stringify(rig.failures)).not.toContain('sk-');
  });

  test("is not what an error in the caller's own code becomes", async () => {
    const rig = await startRig();
    rig.play(answer());
    const bug = new Error('bug');
    await expect(
      rig.ask({
        onPiece: () => {
          throw bug;
        },
      }),
    ).rejects.toBe(bug);
    expect(rig.failures).toEqual([]);
  });
});

describe('time', () => {
  test('SDK: silence after the headers times out too, and is retried only at the last model', async () => {
    const rig = await startRig({ FALLBACK_MODELS: 'second', LLM_IDLE_TIMEOUT: '0.15', LLM_MAX_ATTEMPTS: '2' });
    rig.play(begin(chunk({ content: 'Half' })), silent);
    await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_timeout' });
    expect(rig.failures.map(({ model, code }) => `${model} ${code}`)).toEqual([
      'first idle_timeout',
      'second idle_timeout',
      'second idle_timeout',
    ]);
  });

  test('a drip is not silence, and the total timeout ends it', async () => {
    const rig = await startRig({ ...RING, LLM_IDLE_TIMEOUT: '1', LLM_TOTAL_TIMEOUT: '1.5' });
    rig.play((response) => {
      begin()(response);
      const timer = setInterval(() => response.write(': wait\n\n'), 20);
      response.on('close', () => clearInterval(timer));
    });
    await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_timeout' });
    expect(codes(rig)).toEqual(['total_timeout']);
    await rig.requests[0].closed;
  });

  test.each(['before the headers', 'mid-stream'])(
    'SDK: an abort %s drops the request and is no failed attempt',
    async (when) => {
      const rig = await startRig();
      const controller = new AbortController();
      const reason = new Error('cancelled');
      const abort = () => controller.abort(reason);
      rig.play(when === 'mid-stream' ? begin(chunk({ content: 'Half' })) : abort);
      await expect(rig.ask({ signal: controller.signal, onPiece: abort })).rejects.toBe(reason);
      await rig.requests[0].closed;
      expect(rig.failures).toEqual([]);
    },
  );

  test('SDK: an abort ends the wait for a retry', async () => {
    const rig = await startRig();
    const controller = new AbortController();
    rig.play(refuse(429, {}, { 'retry-after': '200' }));
    const onFailedAttempt = () => setImmediate(() => controller.abort('stop'));
    await expect(rig.ask({ signal: controller.signal, onFailedAttempt })).rejects.toBe('stop');
  });

  test('leaves no listener on the signal, and reuses connections', async () => {
    const rig = await startRig();
    const { signal } = new AbortController();
    rig.play(refuse(500), answer());
    for (let call = 0; call < 10; call++) await rig.ask({ signal });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
    expect(new Set(rig.requests.map(({ port }) => port)).size).toBeLessThan(4);
  });

  test('a server that stays open after [DONE] holds up nothing', async () => {
    const rig = await startRig();
    rig.play(begin(chunk({ content: 'Done.' }, 'stop'), DONE));
    expect((await rig.ask()).content).toBe('Done.');
    await rig.requests[0].closed;
  });
});

describe('optional parameters', () => {
  test.each([
    ['OpenAI: reasoning_effort refused with tools', 'reasoning_effort', refuse(400, { param: 'reasoning_effort' })],
    [
      'Mistral: an unknown field',
      'stream_options',
      json(422, { message: { detail: [{ loc: ['body', 'stream_options'] }] } }),
    ],
  ])('%s is dropped for that model, by concurrent calls too, at no attempt', async (_, field, refusal) => {
    const rig = await startRig({ LLM_MAX_ATTEMPTS: '1' });
    let release;
    const firstHasLearned = new Promise((resolve) => (release = resolve));
    const choose = ({ body }) => (body[field] && body.model === 'first' ? refusal : answer());
    rig.play({ choose: () => firstHasLearned.then(() => refusal) }, { choose });
    const calls = [rig.ask(), rig.ask()];
    await Promise.race(calls).then(release);
    await Promise.all(calls);
    await rig.ask();
    await rig.ask({ model: 'other' });
    expect(rig.requests.map(({ body }) => field in body)).toEqual([true, true, false, false, false, true]);
    expect(rig.failures).toEqual([]);
  });

  test('an error that only quotes the name drops nothing for good', async () => {
    const rig = await startRig();
    rig.play(refuse(400, { message: 'Bad input: "reasoning_effort"' }));
    await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_rejected' });
    rig.play(answer());
    await rig.ask();
    expect(rig.requests.map(({ body }) => body.reasoning_effort)).toEqual(['medium', undefined, 'medium']);
  });
});

describe('complete', () => {
  const completion = { instructions: 'Give a title.', input: 'Text.', signal: new AbortController().signal };

  test('starts at its model, at low effort, and falls back', async () => {
    const rig = await startRig();
    rig.play(refuse(401), answer('A title'));
    expect(await rig.caller.complete({ ...completion, model: 'small' })).toBe('A title');
    expect(rig.requests.map(({ body }) => [body.model, body.reasoning_effort, body.tools])).toEqual([
      ['small', 'low', undefined],
      ['first', 'low', undefined],
    ]);
  });

  test('never gives a refusal as the text', async () => {
    const rig = await startRig();
    rig.play(finished(chunk({ refusal: 'I cannot.' })));
    await expect(rig.caller.complete(completion)).rejects.toMatchObject({ code: 'llm_rejected' });
  });
});
