import { beforeEach, expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { button, chatOf, detailOf, doubleClick, link, PHONE, send, useBrowser, violationsOn } from './use-browser.js';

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
  await page.getByRole('option', { name: 'Model attempt 2' }).waitFor();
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
  await page.getByRole('option', { name: /Taken over.* s$/ }).waitFor();
}, 120_000);

test('Stop cancels one run however it is clicked, keeps its text, and the message that waited goes next', async () => {
  await send(page, model.on('First.', held('Never finished', new Gate())));
  await chat.getByText('Never fini').waitFor();
  const gate = new Gate();
  await send(page, model.on('Second.', held('Next in line.', gate)));
  await chat.getByText('Waiting for the run before it').waitFor();
  await doubleClick(button(page, 'Stop'), async () => {
    await chat.getByText('Next in li').waitFor();
    await button(page, 'Stop').click({ trial: true });
  });
  gate.open();
  await chat.getByText('The run was cancelled').waitFor();
  await chat.getByText('Next in line.').waitFor();
  expect(await replies()).toEqual(['Never fini', 'Next in line.']);
});

test('one call is approved and another denied, after a reload', async () => {
  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const calls = callTools(toolCall('refund', { order: 'A-1' }), toolCall('refund', { order: 'B-2' }));
  const script = model.on('Refund A-1 and B-2.', calls, say('One of two.'));
  const card = (order) =>
    page.getByRole('region', { name: 'Approval of refund' }).filter({ has: page.locator('dd', { hasText: order }) });
  await send(page, script);
  await card('A-1').waitFor();
  await page.reload();
  await button(card('A-1'), 'Approve').click();
  // The other card ignores a press just after this one has left.
  await card('A-1').waitFor({ state: 'detached' });
  await card('B-2').getByLabel('Reason, which the agent is told').fill('Too late.');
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

/** Parks a run on a refund for each of these arguments. */
async function parked(...calls) {
  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const session = await visit.user.newSession(['refund']);
  const script = model.on('Refund A-1001.', callTools(...calls.map((args) => toolCall('refund', args))), say('Done.'));
  const runId = await visit.user.submit(session, script);
  await visit.user.parked(runId);
  return { path: `sessions/${session}`, runId };
}

test('a double click approves one call, and one that then never ran says so', async () => {
  const { path } = await parked({ order: 'A-1001' }, { order: 'A-1001' });
  await visit.open(path);
  const approve = button(page, 'Approve');
  await approve.nth(1).waitFor();
  await doubleClick(approve.first(), async () => {
    await chat.getByText('Approved by you').waitFor();
    // Puts the other call's button under the pointer, wherever the layout has left it.
    await approve.click({ trial: true });
    await approve.hover();
  });
  await button(page, 'Stop').click();
  await chat.getByText('Approved by you: refund, which never ran').waitFor();
  await page.getByRole('option', { name: 'Approved never ran' }).waitFor();
  expect(await visit.user.get('/approvals?status=decided')).toHaveLength(1);
  expect(outside.requests).toEqual([]);
});

test('a press that lands as a button appears decides nothing', async () => {
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const approve = document.querySelector<HTMLElement>('.decision .primary');
      if (approve) observer.disconnect();
      approve?.click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await send(page, model.on('Refund it.', callTool('refund'), say('Done.')));
  await button(page, 'Deny').click();
  await chat.getByText('Denied by you').waitFor();
});

test('a press that lands as the card before it leaves decides nothing', async () => {
  const { path, runId } = await parked({ order: 'A-1001' }, { order: 'B-2002' });
  await visit.open(path);
  const approve = button(page, 'Approve');
  await approve.nth(1).click({ trial: true });
  await page.evaluate(() => {
    const [first, second] = document.querySelectorAll<HTMLElement>('.decision .primary');
    const observer = new MutationObserver(() => {
      if (first!.isConnected) return;
      observer.disconnect();
      second!.click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await approve.first().click();
  await chat.getByText('Approved by you').first().waitFor();
  await button(page, 'Deny').click();
  expect((await visit.user.ended(runId)).payloads('approval')).toMatchObject([{ approved: true }, { approved: false }]);
});

test("on a phone, a tap on the menu's backdrop reaches nothing beneath it", async () => {
  const { path, runId } = await parked({ order: 'A-1001' });
  const phone = await visit.openAs(visit.user, path, PHONE);
  await button(phone, 'Approve').tap({ trial: true });
  const { x, y, width, height } = (await button(phone, 'Approve').boundingBox())!;
  await button(phone, 'Menu').tap();
  await phone.getByRole('navigation').waitFor();
  await phone.touchscreen.tap(x + width - 4, y + height / 2);
  await phone.getByRole('navigation').waitFor({ state: 'hidden' });
  await button(phone, 'Deny').tap();
  expect((await visit.user.ended(runId)).payloads('approval')).toMatchObject([{ approved: false }]);
});

test('an approver sees keys with no source and characters with no width, in the trace too', async () => {
  const { path } = await parked({ order: 'A-1001', 'SKU-7788': 'pay\u202eee\u200b', 'no\u2060te': true });
  await visit.open(path);
  await page.getByRole('option', { name: 'Approval 1 unsourced' }).click();
  for (const place of [page.getByRole('region', { name: 'Approval of refund' }), detailOf(page)]) {
    expect(await place.locator('dt').getByTitle('No source').innerText()).toBe('SKU-7788');
    expect(await place.getByTitle('An invisible character').allInnerTexts()).toEqual(['U+202E', 'U+200B', 'U+2060']);
  }
  expect(await violationsOn(page)).toEqual([]);
});

test('Markdown leaves figures, names and line breaks as they were written', async () => {
  const paragraphs = ['568050.', '12*3*4 and 2**3**4', '5~10 or 20~30', 'One line\nand another', 'In __init__.py'];
  await send(page, model.on('Go.', say([...paragraphs, '3. *Three*\n7. **Seven**'].join('\n\n'), { pieceLength: 99 })));
  await ended('Completed');
  expect(await chat.locator('.markdown > p').allInnerTexts()).toEqual(paragraphs);
  expect(await chat.locator('li[value="3"] em, li[value="7"] strong').allInnerTexts()).toEqual(['Three', 'Seven']);
});

test("a draft and a new session's settings outlive a change of page and a reload, but not signing out", async () => {
  const message = page.getByLabel('Message', { exact: true });
  await visit.user.newSession();
  await message.fill('Half a thought');
  await button(page, 'Settings').click();
  await page.getByLabel('Prompt').fill('Be brief.');
  await button(page, 'Save').click();
  await page.reload();
  await link(page, 'Test').click();
  await button(page, 'Delete session').waitFor();
  expect(await message.inputValue()).toBe('');
  await link(page, 'New session').click();
  await button(page, 'Settings').click();
  expect([await message.inputValue(), await page.getByLabel('Prompt').inputValue()]).toEqual([
    'Half a thought',
    'Be brief.',
  ]);
  await page.keyboard.press('Escape');
  await button(page, 'Settings').and(page.locator(':focus')).waitFor();
  await button(page, 'Sign out').click();
  await page.getByLabel('Password').waitFor();
  expect(await page.evaluate('sessionStorage.length')).toBe(0);
});

test('a tab that missed a change of user shows none of the earlier drafts', async () => {
  const message = page.getByLabel('Message', { exact: true });
  await message.fill('Half a thought');
  // The token changes between two loads, so the tab gets no event.
  await page.addInitScript(`localStorage.setItem('agentcore.token', ${JSON.stringify(visit.admin.token)})`);
  await page.reload();
  expect(await message.inputValue()).toBe('');
  expect(await page.evaluate('sessionStorage.length')).toBe(0);
});

test('a session goes by its first message until it has a title, which comes to any page', async () => {
  const gate = new Gate();
  model.utility = () => say('Trip to Lima', { pause: { gate } });
  await send(page, model.on('Plan my trip.', say('Gladly.')));
  await link(page, 'Plan my trip.').waitFor();
  await link(page, 'Memories').click();
  gate.open();
  await link(page, 'Trip to Lima').waitFor();
});
