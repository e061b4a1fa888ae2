import { beforeEach, expect, it } from '@jest/globals';
import { Database } from '#database';
import { UnreadMessages } from '#memory';
import type { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { MEMORY_EXTRACTION: 'true' } });
const { model } = server;
const [OSLO, LIMA] = ['The user lives in Oslo.', 'The user lives in Lima.'];

let user: Client;
let session: string;
beforeEach(async () => {
  user = await server.newUser();
  session = await user.newSession();
});

const sql = (text) => server.get(Database).query(text);
const inputOf = (request) => JSON.parse(request.userMessages[0]);
const inputs = () => model.utilityRequests.map(inputOf);
const saidIn = (input) => input.messages.map(({ text }) => text).join(' ');
const facts = (...list) => JSON.stringify({ facts: list });
const tell = (message, where = session) => user.run(where, model.on(message, say('Noted.')));
const stored = async () => (await user.get('/memory')).map(({ content }) => content);
const store = (content) => user.expect(201, 'post', '/memory', { content });
const asIfExtracted = () => sql('UPDATE memories SET source_run_id = gen_random_uuid()');
const settled = (requests = 1) =>
  until('extraction to end', async () => {
    await sql('UPDATE outbox SET due_at = now() WHERE tries = 0');
    return inputs().length >= requests && !(await sql('TABLE outbox')).length;
  });

it("stores a fact from the user's words, and sees no system prompt, tool result or answer", async () => {
  model.utility = () => say(`Here:\n\`\`\`json\n${facts({ text: OSLO })}\n\`\`\``);
  const own = await user.newSession(['calculator'], { system_prompt: 'Operator words.' });
  const script = model.on(
    'I live in Oslo. 111*7?',
    callTool('calculator', { expression: '111*7' }),
    say('Agent words.'),
  );
  const { id } = await user.run(own, script);
  await settled();
  expect(await user.get('/memory')).toMatchObject([{ content: OSLO, source_run_id: id }]);
  expect(inputs()).toEqual([
    { known: [], messages: [{ letter: 'A', date: expect.any(String), text: script.message }] },
  ]);
  expect(model.utilityRequests[0]!.text).not.toMatch(/Operator words|777|Agent words/);
});

it('does not bring back, in any words, a memory that its run stored and the user deleted', async () => {
  const gate = new Gate();
  model.utility = () => say(facts({ text: "The user's home is the capital of Norway." }), { pause: { gate } });
  const script = model.on('I live in Oslo.', callTool('remember_fact', { fact: OSLO }), say('Noted.'));
  await user.run(await user.newSession(['remember_fact']), script);
  await user.expect(204, 'delete', `/memory/${(await user.get('/memory'))[0].id}`);
  gate.open();
  await settled();
  expect(await stored()).toEqual([]);
});

it('skips only the deleted fact of an earlier message, and stores it when it is said again', async () => {
  const gate = new Gate();
  const BEES = 'The user keeps bees.';
  model.utility = () => say(facts({ text: OSLO }, { text: BEES }), { pause: { gate } });
  const { id } = await store('Lives in Oslo');
  await tell('I keep bees here in Oslo.');
  await user.expect(204, 'delete', `/memory/${id}`);
  gate.open();
  await settled();
  expect(await stored()).toEqual([BEES]);
  await tell('I do live in Oslo.');
  await settled(2);
  expect(await stored()).toEqual([OSLO, BEES]);

  await server.get(UnreadMessages).expireDeletions();
  expect(await sql('TABLE deleted_memories')).toEqual([]);
});

it('is shown the question that a message answers', async () => {
  model.utility = () => say(facts());
  await user.run(
    session,
    model.on('Weather?', callTool('ask_user', { question: 'Where do you live?' })),
    'needs_input',
  );
  await tell('Oslo.');
  await tell('Thanks.');
  await settled();
  expect(inputs().flatMap(({ messages }) => messages.map(({ question }) => question))).toEqual([
    undefined,
    'Where do you live?',
    undefined,
  ]);
  expect(await stored()).toEqual([]);
});

it('applies runs in order, so that the newer fact replaces the older, and holds up no run', async () => {
  const gate = new Gate();
  model.utility = (request) =>
    saidIn(inputOf(request)).includes('Oslo')
      ? say(facts({ text: OSLO }), { pause: { gate } })
      : say(facts({ text: LIMA, replaces: [1] }));
  await tell('I live in Oslo.');
  await gate.reached();
  await tell('I moved to Lima.', await user.newSession());
  gate.open();
  await settled(2);
  expect(inputs()[1].known).toEqual([{ number: 1, text: OSLO }]);
  expect(await stored()).toEqual([LIMA]);
});

it.each([
  ['is prose', 'The user moved.'],
  ['is cut short', facts({ text: LIMA }).slice(0, -2)],
  ['has an empty fact', facts({ text: ' ', replaces: [1] })],
  ['names a memory that it was not shown', facts({ text: LIMA, replaces: [1] }, { text: 'More.', replaces: [2] })],
  ['replaces a memory with itself', facts({ text: OSLO, replaces: [1] })],
])('changes nothing if the reply %s', async (_, reply) => {
  await store(OSLO);
  await asIfExtracted();
  model.utility = () => say(reply);
  await tell('I moved to Lima.');
  await settled();
  expect(await user.get('/memory')).toMatchObject([{ content: OSLO }]);
});

it.each([
  ['by hand', 2, 2],
  ['by extraction', 3, 0],
  ['by extraction', 4, 4],
])('of memories stored %s, a fact that claims to replace %i leaves %i', async (how, count, left) => {
  for (let each = 0; each < count; each++) await store(`Allergy ${each}.`);
  if (how === 'by extraction') await asIfExtracted();
  model.utility = () =>
    say(facts({ text: 'Likes tea.', replaces: Array.from({ length: count }, (_, each) => each + 1) }));
  await tell('I like tea.');
  await settled();
  expect(await stored()).toHaveLength(left + 1);
});

it('reads messages one by one after an unusable reply, skips a replaced one, and outlives their session', async () => {
  model.utility = (request) => {
    const { messages } = inputOf(request);
    return say(messages.length > 1 ? 'No idea.' : facts({ text: messages[0].text }));
  };
  await tell('One.');
  await settled();
  await tell('Two.');
  const { id } = await tell('Wrong.');
  await user.run(session, model.on('Three.', say('Noted.')), 'completed', { replace_from: id });
  await user.expect(204, 'delete', `/sessions/${session}`);
  expect((await stored()).sort()).toEqual(['One.', 'Three.', 'Two.']);
});

it('adds nothing if the replacement fails, and does both at the next try', async () => {
  const { id } = await store(OSLO);
  await asIfExtracted();
  await sql('CREATE TABLE pins (id uuid REFERENCES memories)');
  await sql(`INSERT INTO pins VALUES ('${id}')`);
  model.utility = () => say(facts({ text: LIMA, replaces: [1] }));
  await tell('I moved to Lima.');
  await retryComes(1, async () => {
    expect(await stored()).toEqual([OSLO]);
    await sql('DROP TABLE pins');
  });
  await settled(2);
  expect(await stored()).toEqual([LIMA]);
});

it('gives up after four tries, and goes on to the next run', async () => {
  model.utility = (request) => (saidIn(inputOf(request)) === 'Refused.' ? httpError(400) : say(facts({ text: OSLO })));
  // The utility model falls back to the chat model.
  model.otherwise = () => httpError(400);
  await tell('Refused.');
  await tell('I live in Oslo.', await user.newSession());
  for (const tries of [1, 2, 3]) await retryComes(tries);
  await until('the second run', async () => (await stored()).includes(OSLO));
  await settled();
  expect(inputs().map(saidIn)).toEqual([...Array(4).fill('Refused.'), 'I live in Oslo.']);
});

it("reads a session's later messages in one call, before the next session needs their facts", async () => {
  model.utility = (request) =>
    say(saidIn(inputOf(request)) === 'Hello.' ? facts() : facts({ text: OSLO, message: 'B' }));
  await tell('Hello.');
  await settled();
  const runs = [await tell('One.'), await tell('I live in Oslo.'), await tell('Three.')];
  expect(inputs()).toHaveLength(1);

  const script = model.on('Is Oslo cold?', say('Yes.'));
  await user.run(await user.newSession(), script);
  expect(script.requests[0]!.context).toContain(OSLO);
  await settled(3);
  expect(inputs().map(saidIn)).toEqual(['Hello.', 'One. I live in Oslo. Three.', 'Is Oslo cold?']);
  expect(await user.get('/memory')).toMatchObject([{ source_run_id: runs[1]!.id }]);
});

it('reads waiting messages before memories are listed, in as many calls as they need', async () => {
  model.utility = (request) => say(saidIn(inputOf(request)).includes('Oslo') ? facts({ text: OSLO }) : facts());
  await tell('Hello.');
  await settled();
  for (const message of ['a '.repeat(11_000), 'b '.repeat(11_000), 'I live in Oslo.']) await tell(message);
  expect(await stored()).toEqual([OSLO]);
  expect(inputs().map(({ messages }) => messages.length)).toEqual([1, 1, 2]);
});

it('stores nothing from a session with memory off', async () => {
  model.utility = () => say(facts());
  await tell('Private.', await user.newSession([], { memory: false }));
  await tell('Public.');
  await settled();
  expect(inputs().map(saidIn)).toEqual(['Public.']);
});

it('takes up a run that no worker was woken for', async () => {
  model.utility = () => say(facts());
  const { id } = await tell('I live in Oslo.');
  await settled();
  model.utility = () => say(facts({ text: OSLO }));
  await sql(`INSERT INTO outbox (run_id, topic) VALUES ('${id}', 'extraction')`);
  await settled(2);
  expect(await stored()).toEqual([OSLO]);
});

it('is handed back at shutdown, and done after the restart', async () => {
  const gate = new Gate();
  model.utility = () => say(facts(), { pause: { gate } });
  await tell('I live in Oslo.');
  await gate.reached();
  model.utility = () => say(facts({ text: OSLO }));
  await server.restart();
  await settled(2);
  expect(await stored()).toEqual([OSLO]);
}, 120_000);

/** Waits for that try to have failed, and then skips the pause before the next. */
async function retryComes(tries, meanwhile = async () => {}) {
  const pausing = `SELECT FROM outbox WHERE tries = ${tries} AND due_at < now() + interval '280 seconds'`;
  await until(`try ${tries} to fail`, async () => (await sql(pausing)).length);
  await meanwhile();
  await sql('UPDATE outbox SET due_at = now()');
  await until('the next try', async () => !(await sql(`SELECT FROM outbox WHERE tries = ${tries}`)).length);
}
