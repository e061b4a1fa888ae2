import { beforeEach, expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { button, chatOf, send, useBrowser } from './use-browser.js';

const parameters = { type: 'object', properties: { order: { type: 'string' } } };
const visit = useBrowser({
  config: (url) => ({
    httpTools: { refund: { description: 'Refund.', url: `${url}/refund`, parameters, approval: true } },
  }),
});
const { model, outside } = visit.sandbox;

let page, chat;
beforeEach(async () => {
  page = await visit.open();
  chat = chatOf(page);
});

/** A reply that stops at the gate after its first ten characters. */
const held = (text, gate, options = {}) => say(text, { pieceLength: 5, pause: { gate, after: 2 }, ...options });
const replies = () => chat.locator('.markdown').allInnerTexts();
const ended = (status) =>
  page.getByRole('complementary').locator('header').getByText(status, { exact: true }).first().waitFor();

test('a reply streams in as Markdown, and goes on after a reload', async () => {
  const gate = new Gate();
  await send(page, model.on('Go.', held('**One** 2 three', gate)));
  await chat.locator('strong').getByText('One').waitFor();
  await page.reload();
  await chat.getByText('One 2', { exact: true }).waitFor();
  gate.open();
  await ended('Completed');
  expect(await replies()).toEqual(['One 2 three']);
});

test('the text of a failed attempt disappears', async () => {
  const [first, second] = [new Gate(), new Gate()];
  await send(
    page,
    model.on('Go.', held('Wrong turn ahead', first, { cutAfter: 3 }), held('Right way, at last.', second)),
  );
  await chat.getByText('Wrong turn').waitFor();
  first.open();
  await chat.getByText('Right way').waitFor();
  expect(await replies()).toEqual(['Right way,']);
  second.open();
  await page.getByRole('option', { name: 'Failed attempt' }).waitFor();
  await ended('Completed');
});

test('a run is picked up after the server restarts', async () => {
  visit.allow(/net::ERR_/);
  await send(page, model.on('Go.', held('Before the stop', new Gate()), say('After the stop.')));
  await chat.getByText('Before the').waitFor();
  await visit.stop();
  await chat.getByText('Reconnecting').waitFor();
  await visit.start();
  await ended('Completed');
  expect(await replies()).toEqual(['After the stop.']);
  await page.getByRole('option', { name: 'Taken over' }).waitFor();
}, 120_000);

test('Stop cancels the run, and the message that waited for it goes next', async () => {
  await send(page, model.on('First.', held('Never finished', new Gate())));
  await chat.getByText('Never fini').waitFor();
  await send(page, model.on('Second.', say('Next in line.')));
  await chat.getByText('Waiting for the run before it').waitFor();
  await button(page, 'Stop').click();
  await chat.getByText('The run was cancelled').waitFor();
  await chat.getByText('Next in line.').waitFor();
  expect(await replies()).toEqual(['Next in line.']);
});

test('one call is approved and another denied, after a reload', async () => {
  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const calls = callTools(toolCall('refund', { order: 'A-1' }), toolCall('refund', { order: 'B-2' }));
  const script = model.on('Refund A-1 and B-2.', calls, say('One of two.'));
  const card = (order) => page.getByRole('region', { name: 'Approval of refund' }).filter({ hasText: order });
  await send(page, script);
  await card('A-1').waitFor();
  await page.reload();
  await button(card('A-1'), 'Approve').click();
  await card('B-2').getByLabel('Reason for denying').fill('Too late.');
  await button(card('B-2'), 'Deny').click();
  await chat.getByText('One of two.').waitFor();
  await chat.getByRole('link', { name: 'Denied' }).waitFor();
  expect(outside.requests.map(({ body }) => body)).toEqual([{ order: 'A-1' }]);
  expect(script.requests[1]!.toolResults[1]).toContain('Too late.');
});

test('a question and a failure are each plainly that', async () => {
  await send(page, model.on('Book it.', callTool('ask_user', { question: 'Which city?' })));
  await page.getByRole('region', { name: 'Question' }).getByText('Which city?').waitFor();
  await page.getByPlaceholder("Answer the agent's question").waitFor();
  await page.getByRole('link', { name: 'New session' }).click();
  await send(page, model.on('Go.', httpError(400)));
  await page.getByRole('region', { name: 'Failure' }).getByText('llm_rejected').waitFor();
});

test('a message whose acceptance was lost can be sent again, and runs once', async () => {
  visit.allow(/net::ERR_/);
  await page.route('**/run', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await send(page, model.on('Go.', say('Once.')));
  await page.getByRole('alert').getByText("Can't reach the server").waitFor();
  await page.keyboard.press('Enter');
  await ended('Completed');
  expect(await replies()).toEqual(['Once.']);
  expect(await visit.user.get('/sessions')).toHaveLength(1);
});

test('hostile text from the user, the model and a tool stays text', async () => {
  const html = `<img src="${outside.url}/a.png" onerror="console.error('ran')"><script>console.error('ran')</script>`;
  const markdown = [
    html,
    `![leak](${outside.url}/b.png)`,
    '![own](/health)',
    "[click](javascript:console.error('ran'))",
  ];
  outside.on('POST /refund', () => ({ body: html }));
  await send(page, model.on(html, callTool('refund', { order: html, thought: html }), say(markdown.join('\n\n'))));
  await button(page, 'Approve').click();
  await ended('Completed');
  expect(await replies()).toEqual([[html, '[Image: leak]', '[Image: own]', 'click'].join('\n\n')]);
  expect(await page.locator('main').locator('img, script, [href^="javascript" i]').count()).toBe(0);
  expect(outside.requests.map(({ path }) => path)).toEqual(['/refund']);
});

test('Markdown that would take minutes to parse is shown as it was written', async () => {
  const nested = `${'*a **a '.repeat(3000)}core${' a** a*'.repeat(3000)}`;
  await send(page, model.on('Go.', say(nested, { pieceLength: 5000 })));
  await ended('Completed');
  expect(await replies()).toEqual([nested]);
});
