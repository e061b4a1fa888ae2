// Providers cache a request's start. So each request of a session must begin with the whole of the one before it.
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from '@jest/globals';
import { Database } from '#database';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  config: ({ outside }) => ({
    httpTools: { refund: { description: 'Refund.', url: `${outside.url}/refund`, approval: true } },
    agents: {
      roomy: { tools: ['calculator', 'refund'] },
      careful: { tools: ['calculator'], grounding: 'verified' },
      tight: { settings: { contextTokens: 4000 } },
    },
  }),
});
const { model, outside } = server;

const open = async (user, agent) => (await user.expect(201, 'post', '/sessions', { agent, name: 'Named' })).id;
const sql = (text, values?) => server.get(Database).query<any>(text, values);

/** The requests that do not extend the one before. */
function breaksIn(requests: any[]): any[] {
  return requests.slice(1).filter(({ body }, index) => {
    const { tools, messages } = requests[index].body;
    return !isDeepStrictEqual([body.tools, body.messages.slice(0, messages.length)], [tools, messages]);
  });
}

test('no request is rewritten by memories, questions, approvals, schemas, failures or a restart', async () => {
  const user = await server.newUser();
  for (const content of ['Keeps bees.', 'Owns a kayak.']) await user.expect(201, 'post', '/memory', { content });
  outside.on('POST /refund', () => ({ body: 'Paid.' }));
  const session = await open(user, 'roomy');
  const scripts = [
    model.on('My bees?', callTool('calculator', { expression: '1 + 1' }), say('Two.')),
    model.on('Bees again.', callTool('ask_user', { question: 'What else?' })),
    model.on('The kayak.', say('Nice.')),
    model.on('As JSON.', say('{}')),
    model.on('Fail.', httpError(400)),
    model.on('Refund.', callTool('refund'), say('Refunded.')),
    model.on('Thanks.', say('Welcome.')),
  ] as any[];
  await user.run(session, scripts[0]);
  await user.run(session, scripts[1], 'needs_input');
  await user.run(session, scripts[2]);
  await user.ended(await user.submit(session, scripts[3].message, { output_schema: { type: 'object' } }));
  await user.run(session, scripts[4], 'failed');
  const parked = await user.submit(session, scripts[5].message);
  const approval = await user.parked(parked);
  await server.restart();
  await server.user.expect(204, 'post', approval, { approved: true });
  await user.ended(parked);
  await user.run(session, scripts[6]);

  const requests = scripts.flatMap((script) => script.requests);
  expect([requests.length, breaksIn(requests)]).toEqual([9, []]);
  expect(requests.at(-1).text.match(/Keeps bees|Owns a kayak/g)).toEqual(['Keeps bees', 'Owns a kayak']);
}, 120_000);

test('an answer that comes late is told the time', async () => {
  const session = await open(server.user, 'roomy');
  const { id } = await server.user.run(
    session,
    model.on('Remind me.', callTool('ask_user', { question: 'When?' })),
    'needs_input',
  );
  await sql(`UPDATE runs SET began_at = began_at - interval '1 hour' WHERE id = $1`, [id]);
  await sql('UPDATE sessions SET replacing_turn = 1 WHERE id = $1', [session]);
  const script = model.on('In an hour.', say('Will do.'));
  await server.user.run(session, script);
  expect(script.requests[0]!.toolResults).toEqual([expect.stringMatching(/date and time[^]*In an hour\.$/)]);
});

test('a memory of an earlier turn is still a source, until it is deleted from every request', async () => {
  const user = await server.newUser();
  const memory = await user.expect(201, 'post', '/memory', { content: 'Keeps 7351 bees.' });
  const session = await open(user, 'careful');
  await user.run(session, model.on('My bees?', say('Many.')));
  const doubling = () => model.on('Double it.', callTool('calculator', { expression: '7351 + 2' }), say('Done.'));
  expect((await user.run(session, doubling())).calls[0].provenance[0].source).toMatchObject({ memory_id: memory.id });
  await user.expect(204, 'delete', `/memory/${memory.id}`);
  const script = model.on('And now?', say('Gone.'));
  await user.run(session, script);
  expect(script.requests[0]!.text).not.toContain('Keeps');
});

async function converse(session: string, first: number, last: number) {
  const requests: any[] = [];
  for (let turn = first; turn <= last; turn++) {
    const script = model.on(`Message ${turn}. ${'Some filler. '.repeat(50)}`, say('Noted.'));
    await server.user.run(session, script);
    requests.push(...script.requests);
  }
  return requests;
}

test('a full window is cut in a few large steps, each together with its summary', async () => {
  model.utility = ({ text }) => say(`Covers ${[...new Set(text.match(/Message \d+\./g))].join(' ')}`);
  const requests = await converse(await open(server.user, 'tight'), 1, 30);
  expect([breaksIn(requests).length, model.utilityRequests.length]).toEqual([2, 2]);
  for (const [index, { text }] of requests.entries())
    expect(new Set(text.match(/Message \d+\./g)).size).toBe(index + 1);
});

test('the cut stands while summaries fail, and an edit from before it brings the turns back', async () => {
  model.utility = model.otherwise = () => httpError(401);
  const session = await open(server.user, 'tight');
  expect(breaksIn(await converse(session, 1, 20))).toHaveLength(1);
  const [{ id }] = await sql('SELECT id FROM runs WHERE session_id = $1 AND turn = 3', [session]);
  const script = model.on('Instead.', say('Noted.'));
  await server.user.ended(await server.user.submit(session, script.message, { replace_from: id }));
  expect(script.requests[0]!.text.match(/Message \d+\./g)).toEqual(['Message 1.', 'Message 2.']);
});

test('a run that waits for its summary can be cancelled, and the summary still serves the next', async () => {
  const gate = new Gate();
  model.utility = () => say('The gist.', { pause: { gate } });
  model.otherwise = () => say('Noted.');
  const session = await open(server.user, 'tight');
  await converse(session, 1, 8);
  const waiting = await server.user.submit(session, 'Long. '.repeat(1000));
  await gate.reached();
  await server.user.expect(204, 'delete', `/runs/${waiting}`);
  gate.open();
  await until(
    'the summary',
    async () => (await sql('SELECT summary FROM sessions WHERE id = $1', [session]))[0].summary,
  );
  expect((await converse(session, 9, 9))[0].text).toContain('The gist.');
});
