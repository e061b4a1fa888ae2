// What the chat says and keeps when a model, the network or the sign-in lets it down.
import { expect, test } from '@jest/globals';
import { Client, newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { button, chatOf, chooseFiles, faultsOn, link, send, useBrowser } from './use-browser.js';

const visit = useBrowser({
  settings: { FALLBACK_MODELS: 'spare', CONTEXT_TOKENS: '8000' },
  config: () => ({
    models: { retired: {} },
    knowledge: { help: {} },
    agents: { support: { public: true, knowledge: ['help'] } },
  }),
});
const { admin } = visit;
const { model } = visit.sandbox;

const fieldOf = (page) => page.getByLabel('Message', { exact: true });
const attach = (page, files) => chooseFiles(button(page, 'Attach files'), files);
const emptied = (page) => until('the field to empty', async () => (await fieldOf(page).inputValue()) === '');

/** Holds the requests to an address until the gate that it gives is opened. */
async function hold(page, address) {
  const gate = new Gate();
  await page.route(address, (route) => gate.pass().then(() => route.continue()));
  return gate;
}

test('a fallback model that answered is named, with what went wrong', async () => {
  const page = await visit.open();
  await send(page, model.on('Go.', httpError(400), say('From the spare.')));
  await chatOf(page).getByText('scripted-chat refused the request, so the fallback spare answered.').waitFor();
});

test('a rate limit and a long silence are each said', async () => {
  await visit.page.clock.install();
  const page = await visit.open();
  const [first, second] = [new Gate(), new Gate()];
  const limited = () => first.pass().then(() => httpError(429));
  await send(page, model.on('Go.', limited, say('At last.', { pause: { gate: second } })));
  await first.reached();
  await chatOf(page)
    .getByText(/Thinking…|Still waiting/)
    .waitFor();
  await page.clock.fastForward(16_000);
  await chatOf(page).getByText('The model is slow to answer. Still waiting…').waitFor();
  first.open();
  await chatOf(page).getByText('scripted-chat was rate limited. Trying again…').waitFor();
  second.open();
  await chatOf(page).getByText('At last.').waitFor();
});

test('a failed turn is tried again in its place, with its file', async () => {
  const page = await visit.open();
  model.otherwise = () => httpError(400);
  await attach(page, { 'note.txt': 'Bought in May.' });
  await send(page, { message: 'Read it.' });
  await button(page, 'Try again').waitFor();
  expect(await faultsOn(page, 'failed')).toEqual([]);
  model.otherwise = ({ body }) => say(`It came ${JSON.stringify(body).split('Bought in May.').length - 1} time.`);
  await button(page, 'Try again').click();
  await chatOf(page).getByText('It came 1 time.').waitFor();
  expect(await button(page, 'Try again').count()).toBe(0);
});

test('a document that was cut says so, and a name keeps its quotes', async () => {
  const page = await visit.open();
  model.otherwise = () => say('I have read them.');
  await attach(page, { 'long.txt': 'Many words. '.repeat(10_000), '"q".txt': 'Short.' });
  await send(page, { message: 'Read these.' });
  await button(chatOf(page), '"q".txt').waitFor();
  const notes = chatOf(page).locator('.aside');
  await notes.waitFor();
  expect(await notes.allInnerTexts()).toEqual(['long.txt is too long and was cut: the model got only its start.']);
  const [{ run_id }] = await visit.user.get('/runs');
  await (await new Client(visit).register()).expect(404, 'get', `/runs/${run_id}/attachments`);
});

test("a stopped reply's text is still there after a reload", async () => {
  const page = await visit.open();
  await send(page, model.on('Go.', say('Never finished', { pieceLength: 5, pause: { gate: new Gate(), after: 2 } })));
  await chatOf(page).getByText('Never fini').waitFor();
  await button(page, 'Stop').click();
  await chatOf(page).getByText('The run was cancelled').waitFor();
  await page.reload();
  await chatOf(page).getByText('Never fini').waitFor();
});

test("a citation of an uploaded document opens the passage, in the end user's view too", async () => {
  const upload = admin.request('post', '/files').attach('file', Buffer.from('Returns are <b>free</b>.'), 'returns.txt');
  const file_id = (await upload.expect(201)).body.id;
  await admin.expect(200, 'put', '/knowledge/help/documents/returns', { title: 'Returns', file_id });
  const id = await visit.user.newSessionWith('support');
  const cite = ({ toolResults }) => say(`Yes [${/"ref":"(\w+)"/.exec(toolResults[0]!)![1]}].`);
  await visit.user.run(id, model.on('Is it free?', callTool('search_help', { query: 'returns' }), cite));
  await admin.expect(204, 'delete', '/knowledge/help/documents/returns');

  const page = await visit.open(`sessions/${id}`);
  const passage = chatOf(page).getByRole('blockquote').getByText('Returns are <b>free</b>.', { exact: true });
  await link(chatOf(page), '1').click();
  await passage.waitFor();
  expect(await faultsOn(page, 'citation')).toEqual([]);
  await button(page, "End user's view").click();
  await passage.waitFor({ state: 'detached' });
  await button(page, '1 Returns').click();
  await passage.waitFor();
});

test('a sign-in that ends says so, and keeps the draft and its file for that account', async () => {
  const email = newEmail();
  const account = await new Client(visit).register({ email });
  const page = await visit.openAs(account);
  await fieldOf(page).fill('Half a thought');
  await attach(page, { 'note.txt': 'Hello.' });
  visit.allow(/401/);
  await account.expect(204, 'post', '/auth/password', { old_password: PASSWORD, new_password: 'a newer password' });
  await page.getByText('Your sign-in has ended.').waitFor();
  expect(await faultsOn(page, 'lapsed')).toEqual([]);
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill('a newer password');
  await page.keyboard.press('Enter');
  await button(page, 'Remove note.txt').waitFor();
  expect(await fieldOf(page).inputValue()).toBe('Half a thought');
});

test('a session that is deleted elsewhere says so, and gives up its draft', async () => {
  const id = await visit.user.newSession();
  const page = await visit.open(`sessions/${id}`);
  await fieldOf(page).fill('Half a thought');
  visit.allow(/404/);
  await visit.user.expect(204, 'delete', `/sessions/${id}`);
  await page.getByText('It was deleted elsewhere').waitFor();
  await page.getByText('None yet.').waitFor();
  expect(await faultsOn(page, 'deleted')).toEqual([]);
  await button(page, 'Take it to a new session').click();
  expect(await fieldOf(page).inputValue()).toBe('Half a thought');
});

test.each([
  ['a new session', '', '**/sessions'],
  ["a new session's message", '', '**/run'],
  ["an agent's new session", '?agent=support', '**/run'],
  ['a later message', undefined, '**/run'],
])('%s whose response was lost is made once, though it is sent again after a reload', async (_, path, address) => {
  const page = await visit.open(path ?? `sessions/${await visit.user.newSession()}`);
  model.otherwise = () => say('Once.');
  visit.allow(/net::ERR_/);
  await page.route(address, (route) =>
    route.request().method() === 'POST' ? route.fetch().then(() => route.abort()) : route.continue(),
  );
  await attach(page, { 'note.txt': 'Hello.' });
  await send(page, { message: 'Go.' });
  await page.getByRole('alert').getByText("Can't reach the server").waitFor();
  await page.unroute(address);
  await page.reload();
  await button(page, 'Remove note.txt').waitFor();
  await fieldOf(page).press('Enter');
  await emptied(page);
  await chatOf(page).getByText('Once.').waitFor();
  for (const list of ['/sessions', '/runs', '/files']) expect(await visit.user.get(list)).toHaveLength(1);

  await send(page, { message: 'Go.' });
  await chatOf(page).getByText('Once.').nth(1).waitFor();
});

test("what is typed straight after a new session's first message stays in one piece", async () => {
  const page = await visit.open();
  const gate = await hold(page, '**/run');
  await send(page, model.on('First.', say('Yes.')));
  await page.keyboard.type('And a sec');
  await gate.reached();
  // The session's page must not wait for this.
  const loading = await hold(page, /\/sessions\/[\w-]+$/);
  gate.open();
  await page.waitForURL(/sessions/);
  await page.keyboard.type('ond one.');
  loading.open();
  expect(await fieldOf(page).inputValue()).toBe('And a second one.');
  await link(page, 'New session').click();
  await emptied(page);
});

test('a suggestion takes the attached file along, and leaves what was typed', async () => {
  const page = await visit.open();
  model.otherwise = () => say('Done.');
  await attach(page, { 'note.txt': 'Hello.' });
  await fieldOf(page).fill('For later');
  await page.getByRole('button', { name: /^What is 15%/ }).click();
  await button(chatOf(page), 'note.txt').waitFor();
  expect(await fieldOf(page).inputValue()).toBe('For later');
  await chatOf(page).getByText('Done.').waitFor();
});

test('a slow upload shows its progress, can be called off, and pulls nobody back', async () => {
  const page = await visit.open();
  model.otherwise = () => say('Done.');
  const gate = new Gate();
  await page.route('**/files', (route) => gate.pass().then(() => route.continue().catch(() => undefined)));
  await attach(page, { 'wrong.txt': 'No.', 'right.txt': 'Yes.' });
  await send(page, { message: 'Read it.' });
  await page.getByRole('progressbar', { name: 'Uploading wrong.txt' }).waitFor();
  expect(await faultsOn(page, 'uploading')).toEqual([]);
  await button(page, 'Remove wrong.txt').click();
  await button(page, 'Send').click();
  await page.getByRole('progressbar', { name: 'Uploading right.txt' }).waitFor();
  await link(page, 'Memories').click();
  gate.open();
  const session = page.getByRole('navigation').getByRole('link', { name: /Read it\.|A short title/ });
  await session.waitFor();
  expect(page.url()).toMatch(/memories$/);
  await session.click();
  await chatOf(page).getByText('Done.').waitFor();
  expect(await chatOf(page).locator('.attachments').innerText()).toBe('right.txt');
});

test('turning memory off and on leaves its tools ticked', async () => {
  const tools = ['calculator', 'remember_fact', 'search_memory'];
  const id = await visit.user.newSession(tools);
  const page = await visit.open(`sessions/${id}`);
  const toggleAndSave = async (times) => {
    await button(page, 'Settings').click();
    await page.getByLabel('Use long-term memory').click({ clickCount: times });
    await button(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    return (await visit.user.get(`/sessions/${id}`)).tools_enabled;
  };
  expect(await toggleAndSave(2)).toEqual(tools);
  expect(await toggleAndSave(1)).toEqual(['calculator']);
  expect(await toggleAndSave(1)).toEqual(tools);
});

test("showing earlier messages keeps the reader's place", async () => {
  const id = await visit.user.newSession();
  model.otherwise = ({ prompt }) => say(`Answer to ${prompt}`);
  for (let turn = 1; turn <= 26; turn++) await visit.user.run(id, `Message ${turn}.`);
  const page = await visit.open(`sessions/${id}`);
  const answered = (count) =>
    until(`${count} answers`, async () => (await button(page, 'Copy the answer').count()) === count);
  const top = async () => (await chatOf(page).getByText('Message 7.', { exact: true }).boundingBox())!.y;
  await answered(20);
  const gate = await hold(page, /\/runs\?.*cursor/);
  await button(page, 'Show earlier messages').click();
  const before = await top();
  gate.open();
  await answered(26);
  await until('the same place', async () => Math.abs((await top()) - before) < 3);
}, 120_000);

test('a path or a pattern keeps its backslashes, and an escape is still one', async () => {
  const kept = [
    'Open C:\\Users\\ada\\_file.txt now',
    '\\\\server\\share\\.git and C:\\My Files\\_a\\_b\\',
    'D:\\_x or .\\_build',
    'Match \\d+\\.\\d+ in C:\\logs\\*\\*.txt',
  ];
  const page = await visit.open();
  await send(page, model.on('Go.', say([...kept, '`C:\\a\\_b` is **bold**', '5 \\* 3'].join('\n\n'))));
  await button(page, 'Copy the answer').waitFor();
  expect(await chatOf(page).locator('.markdown > p').allInnerTexts()).toEqual([...kept, 'C:\\a\\_b is bold', '5 * 3']);
});

// Last, since it changes the config.
test("a session whose model is no longer on the server's list says so", async () => {
  const id = await visit.user.newSession([], { model: 'retired' });
  await visit.stop();
  visit.sandbox.writeConfigFile({});
  await visit.start();
  const page = await visit.open(`sessions/${id}`);
  const warning = page.getByText("The model retired is no longer on this server's list");
  await warning.waitFor();
  await button(page, 'Settings').click();
  await button(page, 'Save').click();
  await warning.waitFor({ state: 'detached' });
}, 120_000);
