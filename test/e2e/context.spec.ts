import { expect, test } from '@jest/globals';
import { Database } from '#database';
import { RecentTurns } from '#sessions';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const BUDGET = 4000;
const server = useServer({ settings: { CONTEXT_TOKENS: String(BUDGET), MAX_ITERATIONS: '60' } });
const { model, outside, user } = server;

const longMessage = (turn: number) => `Message ${turn}. ${'Some filler. '.repeat(150)}`;
const bytesOf = (request) => Buffer.byteLength(request.text);
const summaryOf = async (session: string) =>
  (await server.get(Database).query<any>('SELECT summary, summary_turn FROM sessions WHERE id = $1', [session]))[0];

async function chat(session: string, message: string) {
  const script = model.on(message, say('Noted.'));
  await user.run(session, script);
  return script.requests[0]!;
}

async function fill(session: string, turns: number) {
  let request;
  for (let turn = 1; turn <= turns; turn++) request = await chat(session, longMessage(turn));
  return request!;
}

test('old turns are dropped whole, and live on in a summary that later summaries build on', async () => {
  const seen = new Set<string>();
  model.utility = ({ text }) => {
    for (const [mention] of text.matchAll(/Message \d+\./g)) seen.add(mention);
    return say(`Covers ${[...new Set(text.match(/Message \d+\./g))].join(' ')}`);
  };
  const session = await user.newSession();
  await fill(session, 14);
  await until('the summary to catch up', async () => (await summaryOf(session)).summary_turn >= 8);

  const request = await chat(session, 'And now?');
  expect(bytesOf(request)).toBeLessThan(BUDGET * 3);
  expect(request.text).toMatch(/Covers Message 1\. Message 2\./);
  expect(request.userMessages.slice(0, -1).every((message) => message.endsWith('Some filler. '))).toBe(true);
  for (let turn = 1; turn <= 14; turn++) expect(request.text).toContain(`Message ${turn}.`);
  expect(seen.has('Message 14.')).toBe(false);
});

test('runs go on while summaries fail, and the next one that works covers what was missed', async () => {
  model.utility = model.otherwise = () => httpError(500);
  const session = await user.newSession();
  expect((await fill(session, 9)).text).not.toContain('Message 1.');
  model.utility = ({ text }) =>
    say(text.includes('Message 1.') || text.includes('Has the first') ? 'Has the first.' : 'Lacks it.');
  await until('a summary', async () => (await chat(session, longMessage(0))).text.includes('Has the first.'));
});

test('deleting the messages drops the summary, even one that is still being written', async () => {
  const gate = new Gate();
  model.utility = () => say('A late summary.', { pause: { gate } });
  const session = await user.newSession();
  await fill(session, 5);
  await user.submit(session, longMessage(6));
  await gate.reached();
  await user.expect(204, 'delete', `/sessions/${session}/messages`);
  gate.open();
  await chat(session, 'Hello.');

  const request = await chat(session, 'Again.');
  expect(request.userMessages).toEqual(['Hello.', 'Again.']);
  expect(request.text).not.toContain('summary of');
  expect(await summaryOf(session)).toEqual({ summary: null, summary_turn: 6 });
});

test('a run reads only as many turns as fill the budget, however old its session is', async () => {
  model.utility = model.otherwise = () => httpError(401);
  const session = await user.newSession();
  await fill(session, 12);
  const { turns } = await server.get(RecentTurns).load({ session_id: session, replacing_turn: 0 }, 1, 12, BUDGET);
  expect(turns.map(({ turn }) => turn)).toEqual([6, 7, 8, 9, 10, 11, 12]);
});

test('a window of very short turns is cut well below its limit, so that it need not slide with each run', async () => {
  model.utility = () => httpError(401);
  model.otherwise = () => say('Yes.');
  const session = await user.newSession();
  await user.run(session, 'Hi.');
  const most = BUDGET / 50;
  await server.get(Database).query(
    `INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, fence, completed_at)
     SELECT session_id, user_id, n, 'Hi.', false, '{}', '', 1, now() FROM runs, generate_series(2, 1000) AS n WHERE session_id = $1`,
    [session],
  );
  const sizeAt = async (last) =>
    (await server.get(RecentTurns).load({ session_id: session, replacing_turn: 0 }, 1, last, BUDGET)).turns.length;
  expect([await sizeAt(most), await sizeAt(most + 1), await sizeAt(1000)]).toEqual([most, most / 2, most / 2]);
});

test('a single long run fits, keeping its message and its latest result whole', async () => {
  let page = 0;
  outside.on('POST /search', () => ({
    body: { results: [{ url: 'https://example.com', content: `${'text '.repeat(400)}end of ${++page}` }] },
  }));
  const script = model.on('Read everything.', () =>
    page < 40 ? callTool('web_search', { query: `page ${page}` }) : say('Read.'),
  );
  await user.run(await user.newSession(['web_search']), script);

  for (const [index, request] of script.requests.entries()) {
    expect(bytesOf(request)).toBeLessThan(BUDGET * 3);
    if (index) expect(request.toolResults.at(-1)).toMatch(new RegExp(`end of ${index}$`));
  }
  expect(script.requests.at(-1)!.context).toMatch(/left out/);
});

test('a message that is longer than the budget is cut, and says so', async () => {
  const requests = [];
  model.otherwise = (request) => (requests.push(request), say('Cut.'));
  await user.run(await user.newSession(), 'long '.repeat(20_000));
  expect(bytesOf(requests[0])).toBeLessThan(BUDGET * 3);
  expect(requests[0].prompt).toMatch(/truncated from 100000 characters/);
});

test('an overflow asks the same model again with less, and fails the run only when nothing can go', async () => {
  const overflow = httpError(400, { code: 'context_length_exceeded' });
  const session = await user.newSession();
  await fill(session, 3);
  const script = model.on('Too much?', (request) => (request.userMessages.length > 2 ? overflow : say('Fits.')));
  const trace = await user.run(session, script);
  expect(trace.payloads('llm_retry')[0].code).toBe('context_overflow');
  expect(script.requests.at(-1)!.userMessages).toEqual([longMessage(3), 'Too much?']);

  const hopeless = await user.run(
    session,
    model.on('Never?', () => overflow),
    'failed',
  );
  expect(hopeless.run.error.code).toBe('llm_rejected');
});

test('what a fallback with a small window is not sent, the session keeps', async () => {
  server.sandbox.writeConfigFile({ models: { small: { settings: { contextTokens: 1000 } } } });
  await server.restart({ FALLBACK_MODELS: 'small', CONTEXT_TOKENS: '100000' });
  const session = await user.newSession();
  await fill(session, 3);
  const script = model.on('And now?', httpError(400), say('Noted.'));
  await user.run(session, script);
  expect(script.requests[1]!.text).not.toContain('Message 1.');
  expect((await chat(session, 'And then?')).text).toContain('Message 1.');
});
