import { expect, test } from '@jest/globals';
import { Client, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useShop } from './shop.js';
import { button, chatOf, chooseFiles, detailOf, downloadFrom, link, rowOf, send, violationsOn } from './use-browser.js';

const { visit, model, outside, askRefund, talk } = useShop();
const { admin } = visit;

const cardOf = (page, hasText) => page.getByRole('region', { name: /^Approval of/ }).filter({ hasText });

test('approvals arrive in the inbox with their context, and two people who decide at once see who won', async () => {
  const [first, second] = [await visit.openAs(admin, 'inbox'), await visit.openAs(await visit.newStaff('Bo'), 'inbox')];
  await second.getByText('Nothing waits for you').waitFor();
  const runId = await askRefund('customer-1', 'Mara', 'A-1042');
  const card = cardOf(second, 'Mara');
  await card.getByText('customer-1 · plan: gold').waitFor();
  await card.getByText('Can I have my money back?').first().waitFor();
  await card.getByRole('list', { name: 'Receipts' }).locator('mark').getByText('1,249.00').waitFor();
  expect(await card.getByTitle('No source').innerText()).toBe('SORRY-2500');
  await link(second, 'Inbox 1').waitFor();

  const gate = new Gate();
  await second.route('**/approvals/*', (route) => gate.pass().then(() => route.continue()));
  visit.allow(/409/);
  await card.getByLabel('Who reads it').selectOption('Tell the agent and the customer');
  await card.getByLabel('Reason, which the agent is told').fill('Too late.');
  await button(card, 'Deny').click();
  await first.getByLabel('Private note for staff').fill('Flag for fraud');
  await button(first, 'Approve').click();
  await first.getByText('Approved by you').waitFor();
  gate.open();
  await card.getByText('Approved by Ada, just before your decision').waitFor();
  expect((await admin.ended(runId)).payloads('approval')).toMatchObject([{ note: 'Flag for fraud', reason: null }]);

  const withdrawn = await askRefund('customer-2', 'Noor', 'B-2077');
  await cardOf(second, 'Noor').waitFor();
  await admin.expect(204, 'delete', `/runs/${withdrawn}`);
  await cardOf(second, 'Noor').getByText('The run ended before anybody decided.').waitFor();
  await link(card, 'Open the conversation').click();
  await chatOf(second).getByText('Approved by Ada').waitFor();
  await second.getByText('The agent has this conversation').waitFor();
  await link(first, 'Decided').click();
  await rowOf(first, 'A-1042').getByText('Approved by you').waitFor();
});

test('conversations are filtered through the address, and each opens beside its trace', async () => {
  outside.on('POST /hooks', () => ({}));
  const customer = await visit.newEndUser('a/b & <i>c</i>');
  const rated = await talk(customer, model.on('<b>Hello</b>', say('Hm.')));
  await customer.expect(204, 'put', `/runs/${rated.id}/feedback`, { rating: 'down', comment: 'Curt.' });
  const session = rated.run.session_id;
  await admin.ended(await customer.submit(session, model.on('Break.', httpError(400))), 'failed');
  await admin.run(await admin.newSessionWith('billing'), model.on('Mine.', say('Yours.')));

  const page = await visit.openAs(admin, 'conversations');
  const shown = (...messages) =>
    until(`only ${messages}`, async () => String(await page.locator('td.main a').allInnerTexts()) === String(messages));
  await page.getByLabel('Agent').selectOption('billing');
  await shown('Mine.');
  await page.getByLabel('Agent').selectOption('support');
  await page.getByLabel("End user's id").fill('a/b & <i>c</i>');
  await shown('Break.', '<b>Hello</b>');
  await page.getByLabel('Status').selectOption('failed');
  await page.reload();
  await shown('Break.');
  await page.getByLabel('To', { exact: true }).fill('2020-01-01');
  await link(page, 'Clear the filters').click();
  await page.getByLabel('Feedback').selectOption('down');
  await page.getByLabel('To', { exact: true }).fill(rated.run.created_at.slice(0, 10));
  await shown('<b>Hello</b>');
  await link(page, '<b>Hello</b>').click();
  await page.getByRole('complementary').getByText('Curt.').waitFor();

  await customer.submit(session, model.on('Edited.', say('Afresh.')), { replace_from: rated.id });
  await chatOf(page).getByText('Afresh.').waitFor();
  expect(await chatOf(page).getByText('Replaced by a later message').count()).toBe(2);
});

test("a child run's approval and withheld reply, and a background call's result, show in the conversation", async () => {
  outside.on('POST /refund', () => ({ body: 'Sent as RP-300.' }));
  model.on('Refund it.', callTool('refund'), say('It is XX-1234.'), say('Refunded.'));
  model.otherwise = () => say('Your replacement is on its way.');
  const script = model.on(
    'Sort it out.',
    callTool('agent__billing', { message: 'Refund it.' }),
    callTool('replace'),
    say('Asked.'),
  );
  const page = await visit.openAs(admin, '?agent=support');
  await send(page, script);
  await chatOf(page).getByText('Waits for an agent').waitFor();
  await button(cardOf(page, 'refund'), 'Approve').click();
  await chatOf(page).getByText('In the background').waitFor();
  // The next card ignores a press just after either of these has left.
  await cardOf(page, 'refund').waitFor({ state: 'detached' });
  await button(page, 'Stop').waitFor({ state: 'detached' });
  await button(cardOf(page, 'replace'), 'Approve').click();
  await chatOf(page).getByText('Your replacement is on its way.').waitFor();
  await chatOf(page).getByText('The background call of replace has ended.').waitFor();

  await chatOf(page).getByRole('link', { name: 'agent__billing' }).click();
  await detailOf(page).getByRole('link', { name: 'Model withheld' }).click();
  await detailOf(page).getByText('It is XX-1234.').waitFor();
  await chatOf(page).getByText('Asked by the parent run').waitFor();
  await link(page, 'Parent run').click();
  await chatOf(page).getByText('Sort it out.').waitFor();
});

test('an agent is read, and tried as an end user, with a file, a client tool and a citation', async () => {
  await admin.expect(200, 'put', '/knowledge/help/documents/returns', { title: 'Returns', text: 'Returns are free.' });
  outside.on('POST /orders', () => ({ body: 'Order A-1001.' }));
  const script = model.on(
    'Can I return it?',
    callTool('find_order', { thought: 'A private thought.' }),
    callTool('search_help', { query: 'returns' }),
    callTool('pick_date'),
    ({ toolResults }) => say(`Yes, for free [${/"ref":"(\w+)"/.exec(toolResults[1]!)![1]}].`),
  );
  model.otherwise = (request) => script.next(request)!;
  const page = await visit.openAs(admin, 'agents');
  await page.getByRole('link', { name: /^support/ }).click();
  await page.getByText((await admin.get('/agents/support')).version).waitFor();
  await page.getByText('Look an order up before').waitFor();
  await button(page, 'Try as an end user').click();
  await button(page, 'Start').click();
  await chooseFiles(button(page, 'Attach files'), { 'receipt.txt': 'Bought in May.' });
  await send(page, script);
  await page.getByLabel('Result', { exact: true }).fill('{"day": "Monday"}');
  expect(await violationsOn(page)).toEqual([]);
  await button(page, 'Send result').click();

  await chatOf(page).getByRole('list', { name: 'Sources' }).getByText('Returns').waitFor();
  expect(await chatOf(page).locator('.markdown').innerText()).toBe('Yes, for free 1.');
  expect(await chatOf(page).innerText()).not.toContain('A private thought.');
  expect(JSON.stringify(script.requests[0]!.body)).toContain('Bought in May.');
  expect(script.requests[3]!.toolResults[2]).toContain('{"day":"Monday"}');
  expect(outside.requests.map(({ body }) => body)).toEqual([{ customer: 'test-user' }]);
  expect(await downloadFrom(button(page, 'receipt.txt'))).toBe('Bought in May.');
  await link(chatOf(page), '1').click();
  await chatOf(page).getByRole('blockquote').getByText('Returns are free.').waitFor();
  await button(page, "End user's view").click();
  await chatOf(page).getByText('A private thought.').waitFor();
  await admin.expect(204, 'delete', '/knowledge/help/documents/returns');
});

test('an end user who is erased while being tried stays erased', async () => {
  const page = await visit.openAs(admin, 'agents');
  await page.getByRole('link', { name: /^support/ }).click();
  await button(page, 'Try as an end user').click();
  await button(page, 'Start').click();
  await page.getByLabel('Message', { exact: true }).waitFor();
  await admin.expect(204, 'delete', '/end-users/test-user');
  visit.allow(/404/);
  await send(page, { message: 'Hello?' });
  await page.getByRole('alert').waitFor();
  await admin.expect(404, 'get', '/end-users/test-user');
});

test('usage ranks by the chosen measure, and the keyboard reads each day', async () => {
  const spender = await visit.newEndUser('zz-spender');
  await talk(spender, model.on('Hi.', say('Hello.', { usage: { input: 999_970 } })));
  const page = await visit.openAs(admin, 'usage?days=7');
  await page.getByRole('link', { name: /^Cost \$100\./ }).click();
  const chart = page.getByRole('slider', { name: 'Cost by day' });
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/\$100\./);
  await chart.press('Home');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/\$0\.00$/);
  await page.getByRole('region', { name: 'By model' }).getByText('scripted-chat').waitFor();
  const first = page.getByRole('region', { name: 'By end user' }).getByRole('link').first();
  expect(await first.innerText()).toMatch(/^zz-spender\s+\$100\.00$/);
  await first.click();
  await rowOf(page, 'Hello.').waitFor();
});

test('documents are uploaded, searched and deleted, and a bad file stops no other', async () => {
  const page = await visit.openAs(admin, 'knowledge');
  visit.allow(/415/);
  await chooseFiles(button(page, 'Upload'), { 'tool.exe': 'MZ\0\0', 'Shipping.md': 'Parcels take <b>three</b> days.' });
  await page.getByRole('alert').getByText('tool.exe:').waitFor();
  await rowOf(page, 'Shipping.md').waitFor();
  await page.getByRole('searchbox').fill('parcels');
  await page.getByRole('list', { name: 'Passages' }).getByText('<b>three</b> days').waitFor();
  await page.getByRole('searchbox').fill('');
  await button(page, 'Delete document').click();
  await button(page, 'Delete').click();
  await page.getByText('No documents yet').waitFor();
});

test('end users are paged, found, exported and erased', async () => {
  await visit.newEndUser('100%_gone', { name: 'Émile Zola' });
  await Promise.all(Array.from({ length: 50 }, (_, n) => visit.newEndUser(`filler-${n}`)));
  const page = await visit.openAs(admin, 'end-users');
  await button(page, 'Older').click();
  await rowOf(page, 'Émile Zola').waitFor();
  expect(await rowOf(page, 'filler').count()).toBe(0);
  await page.getByRole('searchbox').fill('ZOLA');
  await button(page, 'Older').waitFor({ state: 'detached' });
  expect(await downloadFrom(button(page, 'Export'))).toContain('Émile Zola');
  await button(page, 'Erase end user').click();
  await button(page, 'Erase').click();
  await page.getByText('No end user matches').waitFor();
  await admin.expect(404, 'get', `/end-users/${encodeURIComponent('100%_gone')}`);
});

test('an admin adds an account and sets its role, which decides its pages, and it changes its password', async () => {
  const page = await visit.openAs(admin, 'accounts');
  await button(page, 'Add account').click();
  await page.getByLabel('Email').fill('cy@example.com');
  await page.getByLabel('Password').fill(PASSWORD);
  expect(await violationsOn(page)).toEqual([]);
  await button(page, 'Add').click();
  await rowOf(page, 'cy@example.com').getByText('Member').waitFor();

  const guest = new Client(visit);
  const own = await visit.openAs(new Client(visit, (await guest.logIn('cy@example.com')).body.access_token), 'usage');
  const sections = async () =>
    (await own.locator('.nav-items a').allInnerTexts()).slice(1, -3).map((text) => text.trim());
  await own.getByText('This page is for staff').waitFor();
  expect(await sections()).toEqual(['Inbox', 'Conversations', 'Agents']);
  await button(rowOf(page, 'cy@example.com'), 'Edit account').click();
  await page.getByLabel('Role').selectOption('staff');
  await button(page, 'Save').click();
  await rowOf(page, 'cy@example.com').getByText('Staff').waitFor();
  await own.goto(`${visit.url}/console/knowledge`);
  await own.getByRole('searchbox').waitFor();
  expect(await sections()).toEqual([
    'Inbox',
    'Conversations',
    'Agents',
    'Usage',
    'Knowledge',
    'End users',
    'Tenants',
    'Workflows',
  ]);
  expect(await button(own, 'Upload').count()).toBe(0);

  await link(own, 'cy@example.com').click();
  visit.allow(/40[13]/);
  await own.getByLabel('Present password').fill('not this one');
  await own.getByLabel('New password').fill('a newer password');
  await own.keyboard.press('Enter');
  await own.getByText('The present password is wrong.').waitFor();
  await own.getByLabel('Present password').fill(PASSWORD);
  await own.keyboard.press('Enter');
  await own.getByText('Your password has been changed.').waitFor();
  await guest.logIn('cy@example.com', 'a newer password').expect(200);
  await link(own, 'Inbox').click();
  await own.getByText('Nothing waits for you').waitFor();
});

test('a schedule is made, shows its next times, and is paused, changed and deleted', async () => {
  const page = await visit.openAs(admin, 'schedules');
  await button(page, 'New schedule').click();
  await page.getByLabel('Message', { exact: true }).fill('Sum up the year.');
  await page.getByLabel('Cron line').fill('yearly');
  visit.allow(/422/);
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('The cron line must have five fields').waitFor();
  expect(await violationsOn(page)).toEqual([]);
  await page.getByLabel('Cron line').fill('0 9 29 2 *');
  await page.getByLabel('Time zone').fill('Asia/Tokyo');
  await button(page, 'Save').click();
  await page.locator('time').first().waitFor();
  expect(await page.locator('time').allInnerTexts()).toEqual(
    Array(3).fill(expect.stringMatching(/^Feb 29, \d+, 12:00\sAM$/)),
  );
  await button(page, 'Pause').click();
  await page.getByText('Paused').waitFor();

  await button(page, 'Edit schedule').click();
  await page.getByLabel('When').selectOption('at');
  await page.getByLabel('Time', { exact: true }).fill('2099-05-01T18:30');
  await button(page, 'Save').click();
  await button(page, 'Resume').click();
  await page.getByText(/May 1, 2099, 9:30\sAM/).waitFor();
  await button(page, 'Delete schedule').click();
  await button(page, 'Delete').click();
  await page.getByText('No schedules yet').waitFor();
});

test('a delivery that failed shows why, and is sent again', async () => {
  outside.on('POST /hooks', () => ({ status: 503 }));
  await admin.run(await admin.newSessionWith('support'), model.on('Break.', httpError(400)), 'failed');
  const page = await visit.openAs(admin, 'webhooks?status=pending');
  await rowOf(page, '503').getByText('Retrying').waitFor();
  outside.on('POST /hooks', () => ({}));
  await button(page, 'Send again').click();
  await page.getByText('No pending deliveries').waitFor();
  expect(outside.requests.map(({ body }) => body.type)).toEqual(['run.failed', 'run.failed']);
});
