import { expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { cardOf, useHelpDesk } from './help-desk.js';
import { button, chatOf, faultsOn, link, PHONE, rowOf } from './use-browser.js';

const { visit, admin, model, outside, conversation, parked } = useHelpDesk();

/** A conversation whose call waits in the background, while it goes on. */
async function inBackground(message) {
  outside.on('POST /act', () => ({ body: 'Done.' }));
  model.otherwise = () => say('Noted.');
  const made = await conversation('Mara');
  await admin.ended(await made.ask(message, callTool('replace', { order: 'A-1042' }), say('I have asked.')));
  const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals'))[0]);
  return { ...made, runId: run_id, address: `/runs/${run_id}/approvals/${call_id}` };
}

test("staff edit a call's arguments, are told what is wrong with them, and theirs are what runs", async () => {
  const { runId, endUser } = await parked('Mara Lindqvist', 'refund', { order: 'A-1042', amount: 800 });
  const page = await visit.openAs(admin, 'inbox');
  await button(page, 'Edit arguments').click();
  await page.getByText('The server fills in customer.').waitFor();
  await page.getByLabel('amount').fill('sixty');
  await button(page, 'Approve as edited').click();
  await page.getByRole('alert').getByText('amount must be a number').waitFor();
  await page.getByLabel('amount').fill('600');
  await page.reload();
  expect(await page.getByLabel('amount').inputValue()).toBe('600');
  expect(await faultsOn(page, 'edit-wide')).toEqual([]);
  const phone = await visit.openAs(admin, 'inbox', PHONE);
  await button(phone, 'Edit arguments').tap();
  expect(await faultsOn(phone, 'edit-narrow')).toEqual([]);

  await button(page, 'Edit as JSON').click();
  const json = page.getByLabel('Arguments as JSON');
  expect(JSON.parse(await json.inputValue())).toEqual({ order: 'A-1042', amount: 600 });
  await json.fill('{"order": "A-1042", "amount": 600, "customer": "another"}');
  visit.allow(/422/);
  await button(page, 'Approve as edited').click();
  await page.getByRole('alert').getByText("can't change customer").waitFor();
  await json.fill('{"order": "A-1042", "amount": 600}');
  await button(page, 'Approve as edited').click();
  await page.getByText('Approved by you, with changes').waitFor();
  await admin.ended(runId);
  expect(outside.requests.map(({ body }) => body)).toEqual([{ order: 'A-1042', amount: 600, customer: endUser }]);
  await link(page, 'Open the conversation').click();
  await chatOf(page).getByRole('list', { name: 'Changes' }).getByText('amount 800 → 600').waitFor();
  expect(await faultsOn(page, 'edited')).toEqual([]);
}, 120_000);

test("a call that is the customer's to confirm says so, is not counted, and takes a second step to decide", async () => {
  const { path, runId } = await parked('Noor Haddad', 'cancel_order', { order: 'B-2077' });
  const page = await visit.openAs(admin, 'inbox');
  await cardOf(page, 'Noor').getByText("The customer's to confirm").waitFor();
  await page.getByText('Nothing waits for you').waitFor();
  expect([await page.title(), await button(page, 'Approve').count()]).toEqual(['Inbox · AgentCore', 0]);
  expect(await faultsOn(page, 'customers')).toEqual([]);

  await page.goto(`${visit.url}/console/${path}`);
  await chatOf(page).getByText('waits for the customer to confirm it').waitFor();
  expect(await button(page, 'Approve').count()).toBe(0);
  await button(page, 'Decide for them…').click();
  await page.getByText('it runs without their word').waitFor();
  await button(page, 'Deny').click();
  expect((await admin.ended(runId)).payloads('approval')).toMatchObject([{ approved: false }]);
});

test('an approved call that fails, or never runs, is not shown as a success', async () => {
  const failing = await parked('Mara', 'refund', { order: 'C-3001' });
  const page = await visit.openAs(admin, 'inbox');
  const gate = new Gate();
  outside.on('POST /act', () => gate.pass().then(() => ({ status: 402, body: 'The card has expired.' })));
  await button(page, 'Approve').click();
  await page.getByText('no result yet').waitFor();
  gate.open();
  await page.locator('.notice.danger').getByText('The card has expired.').waitFor();
  await page.getByText('the call failed').waitFor();
  await admin.ended(failing.runId);

  const { ask } = await conversation('Noor');
  const runId = await ask(
    'Both.',
    callTools(toolCall('refund', { order: 'D-1' }), toolCall('refund', { order: 'D-2' })),
  );
  await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
  await admin.expect(204, 'delete', `/runs/${runId}`);
  await link(page, 'Decided').click();
  await rowOf(page, 'C-3001').getByText('the call failed').waitFor();
  await rowOf(page, 'D-2').getByText('the call never ran').waitFor();
  expect(await rowOf(page, 'C-3001').locator('.good').count()).toBe(0);
  expect(await faultsOn(page, 'decided')).toEqual([]);
});

test('a call that is made again shows its denial, and Enter decides nothing', async () => {
  const { address, runId, path, ask } = await parked('Mara', 'refund', { order: 'A-1042' });
  await (await visit.newStaff('Bo')).expect(204, 'post', address, { approved: false, note: 'Refunded in May.' });
  await admin.ended(runId);
  const again = await ask('Try again!', callTool('refund', { order: 'A-1042' }), say('Done.'));
  const page = await visit.openAs(admin, 'inbox');
  await page.getByText('Denied by Bo before: Refunded in May.').getByText('the same arguments').waitFor();
  expect(await faultsOn(page, 'denied-before')).toEqual([]);
  await page.goto(`${visit.url}/console/${path}`);
  await chatOf(page).getByText('Denied by Bo before').waitFor();

  await button(page, 'Deny').click({ trial: true });
  await page.getByLabel('Private note for staff').press('Enter');
  await page.getByLabel('Private note for staff').fill('Checked.');
  await page.keyboard.press('Enter');
  await button(page, 'Approve').click();
  expect((await admin.ended(again)).payloads('approval')).toMatchObject([{ approved: true, note: 'Checked.' }]);
});

test('the oldest calls come first, and clearing removes only those that are settled', async () => {
  const oldest = await parked('First', 'refund', { order: 'A-0001' });
  await parked('Second', 'refund', { order: 'A-0002' });
  const page = await visit.openAs(admin, 'inbox');
  const cards = page.getByRole('region', { name: /^Approval of/ });
  await cardOf(page, 'Second').waitFor();
  const calls = Array.from({ length: 23 }, (_, n) => toolCall('refund', { order: `N-${n}` }));
  await (await conversation('Many')).ask('All of them.', callTools(...calls));
  await link(page, 'Inbox 25').waitFor();
  await admin.expect(204, 'post', oldest.address, { approved: false });
  await admin.ended(oldest.runId);
  await button(page, 'Clear those that are settled').click();
  await cardOf(page, 'First').waitFor({ state: 'detached' });
  await cards.first().getByText('Second').waitFor();
  await page.reload();
  await cards.first().getByText('Second').waitFor();
  await button(page, 'Show newer calls').click();
  await cards.nth(23).waitFor();
}, 120_000);

test('a card quotes its request however much has been said since', async () => {
  const { customer, id } = await inBackground('Please replace my grinder.');
  for (let n = 0; n < 12; n++) await admin.ended(await customer.submit(id, `Any news, ${n}?`));
  const page = await visit.openAs(admin, 'inbox');
  await cardOf(page, 'Mara').getByText('Please replace my grinder.').waitFor();
  await button(page, 'Approve').click();
  await until('the agent to be told', async () => {
    const [{ trigger, status }] = await customer.get(`/sessions/${id}/runs`);
    return trigger === 'result' && status === 'completed';
  });
});

test.each(['own', 'background'])('in a conversation, the loser of a race for its %s call is told', async (kind) => {
  const made = await (kind === 'own' ? parked('Mara', 'refund', { order: 'A-1042' }) : inBackground('Replace it.'));
  const page = await visit.openAs(admin, made.path);
  const gate = new Gate();
  await page.route('**/approvals/*', (route) => gate.pass().then(() => route.continue()));
  visit.allow(/409/);
  await button(page, 'Deny').click();
  await gate.reached();
  await (await visit.newStaff('Bo')).expect(204, 'post', made.address, { approved: true });
  await button(page, 'Deny').waitFor({ state: 'detached' });
  await chatOf(page)
    .getByText(kind === 'own' ? 'All done.' : 'Noted.')
    .waitFor();
  gate.open();
  await page.getByRole('alert').getByText('Approved by Bo, just before your decision').waitFor();
  expect(await faultsOn(page, `late-${kind}`)).toEqual([]);
  await button(page, 'Dismiss').click();
  await page.getByRole('alert').waitFor({ state: 'detached' });
});
