import { expect, test } from '@jest/globals';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useHelpDesk } from './help-desk.js';
import { button, chatOf, chooseFiles, downloadFrom, faultsOn, link, PHONE, send } from './use-browser.js';

const { visit, admin, model, conversation, handedOver, parked } = useHelpDesk();

const queueOf = (page) => page.getByRole('list', { name: 'Queue' }).getByRole('listitem');
const titled = (page, title) => until(`the title ${title}`, async () => (await page.title()) === title);
const replyField = (page) => page.getByLabel('Reply', { exact: true });

async function reply(page, text) {
  await replyField(page).fill(text);
  await replyField(page).press('Enter');
}

test('the queue is live, has the longest wait first, says who has what, and is counted in the title', async () => {
  const page = await visit.openAs(admin, 'inbox');
  await page.getByText('Nothing waits for you').waitFor();
  await titled(page, 'Inbox · AgentCore');
  const answered = await handedOver('Jonas Weber', 'Can I get an invoice with a VAT number?', 'Needs a new invoice');
  const first = await handedOver('Mara Lindqvist', 'Let me talk to a person.', 'Her second grinder is broken too');
  const second = await handedOver('Noor Haddad', '<b>Where</b> is my parcel?', 'The carrier has lost it');
  await parked('Ines Duarte', 'refund', { order: 'A-1042', amount: 80 });
  await titled(page, '(4) Inbox · AgentCore');

  const bo = await visit.newStaff('Bo');
  await bo.expect(201, 'post', `/${answered.path}/replies`, { text: 'It is on its way to you.' });
  await bo.expect(204, 'post', `/${second.path}/handoff`);
  await titled(page, '(3) Inbox · AgentCore');
  await queueOf(page).nth(1).getByText('With Bo').waitFor();
  await queueOf(page).nth(1).getByText('<b>Where</b> is my parcel?').waitFor();
  await queueOf(page).nth(2).getByText('Bo: It is on its way to you.').waitFor();
  await queueOf(page).nth(0).getByText('Her second grinder is broken too').waitFor();
  expect(await queueOf(page).getByRole('link').allInnerTexts()).toEqual([
    'Mara Lindqvist',
    'Noor Haddad',
    'Jonas Weber',
  ]);
  expect(await faultsOn(page, 'queue-wide')).toEqual([]);
  const phone = await visit.openAs(admin, 'inbox', PHONE);
  await queueOf(phone).getByText('Bo: It is on its way to you.').waitFor();
  expect(await faultsOn(phone, 'queue-narrow')).toEqual([]);

  await link(page, 'Memories').click();
  await page.evaluate(`Object.defineProperty(document, 'hidden', { value: true })`);
  await admin.expect(204, 'post', `/${first.path}/release`);
  await until('the title of a hidden tab', async () => (await page.title()) === '(2) Memories · AgentCore', 40);
}, 120_000);

test('staff take a conversation, reply with a file, hear the customer, and release it', async () => {
  const { customer, id, path, ask } = await handedOver('Mara Lindqvist', 'Let me talk to a person.', 'Seems cross');
  const page = await visit.openAs(admin, 'inbox');
  const chat = chatOf(page);
  await button(queueOf(page), 'Take').click();
  await page.getByText('This conversation is with you').waitFor();
  await chat.getByText('Handed to staff: Seems cross').waitFor();

  await chooseFiles(button(page, 'Attach files'), { 'label.txt': 'Return label' });
  await reply(page, 'Sorry, Mara. Here is a *return* label, and your voucher is VCH-48213.');
  await chat.getByRole('article').filter({ hasText: 'Ada' }).getByText('Here is a *return* label').waitFor();
  expect(await downloadFrom(button(chat, 'label.txt'))).toBe('Return label');
  expect((await customer.get(`/${path}/messages`)).at(-1)).toMatchObject({
    author_name: 'Ada',
    attachments: [{ name: 'label.txt' }],
  });
  await customer.submit(id, 'Thank you! When will the new one come?');
  await chat.getByText('When will the new one come?').waitFor();
  await chat.getByText('For staff').waitFor();
  await page.getByText('Has waited').waitFor();
  expect(await faultsOn(page, 'desk-wide')).toEqual([]);
  const phone = await visit.openAs(admin, path, PHONE);
  await chatOf(phone).getByText('For staff').waitFor();
  expect(await faultsOn(phone, 'desk-narrow')).toEqual([]);

  await chooseFiles(button(page, 'Attach files'), { 'dates.txt': 'Monday' });
  await button(page, 'Send').click();
  await button(chat, 'dates.txt').waitFor();
  await button(page, 'Release to the agent').click();
  await page.getByText('The agent has this conversation').waitFor();
  expect(await replyField(page).count()).toBe(0);
  await ask('Which voucher?', say('It is VCH-48213.'));
  await chat.getByTitle("Staff's reply").click();
  await chat.locator('.staff-reply mark').getByText('VCH-48213').waitFor();
}, 120_000);

test('taking over stops the agent in mid-reply, and a colleague who takes it next is named', async () => {
  const { path, ask } = await conversation('Noor Haddad');
  const gate = new Gate();
  const runId = await ask('Where is it?', say('It was lost at sea.', { pieceLength: 6, pause: { gate, after: 1 } }));
  const page = await visit.openAs(admin, path);
  await chatOf(page).getByText('It was').waitFor();
  expect(await faultsOn(page, 'desk-agent')).toEqual([]);
  await button(page, 'Take over').click();
  await admin.ended(runId, 'cancelled');
  await replyField(page).fill('Half a reply');
  await (await visit.newStaff('Bo')).expect(204, 'post', `/${path}/handoff`);
  await page.getByText('This conversation is with Bo').waitFor();
  expect(await replyField(page).inputValue()).toBe('Half a reply');
  expect(await faultsOn(page, 'desk-colleague')).toEqual([]);
});

test('a handoff takes no focus from a field, and a visitor has a short name', async () => {
  const visitor = new Client(visit, (await admin.expect(201, 'post', '/agents/support/visitors')).access_token);
  const id = await visitor.newSessionWith('support');
  const script = model.on('Replace it.', callTool('replace'), say('I have asked.'));
  await admin.ended(await visitor.submit(id, script));
  const page = await visit.openAs(admin, `sessions/${id}`);
  const note = page.getByLabel('Private note for staff');
  await note.fill('Looks like');
  await admin.expect(204, 'post', `/sessions/${id}/handoff`);
  await page.getByPlaceholder(/^Reply to Visitor \w{4}…$/).waitFor();
  await page.keyboard.type(' fraud');
  expect([await note.inputValue(), await replyField(page).inputValue()]).toEqual(['Looks like fraud', '']);
  await button(page, 'Deny').click();
  await until('its outcome to be kept', async () => {
    const [{ trigger, status }] = await visitor.get(`/sessions/${id}/runs`);
    return trigger === 'result' && status === 'completed';
  });
});

test('a reply whose acceptance was lost is sent again after a reload, and arrives once', async () => {
  const { customer, path } = await handedOver('Mara', 'A person!', 'Asked for one');
  const page = await visit.openAs(admin, path);
  visit.allow(/net::ERR_/);
  await page.getByText('Waiting for a person').waitFor();
  await page.route('**/replies', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await reply(page, 'Speaking.');
  await page.getByRole('alert').waitFor();
  await page.reload();
  await replyField(page).press('Enter');
  await until('the field to empty', async () => (await replyField(page).inputValue()) === '');
  expect((await customer.get(`/${path}/messages`)).filter(({ author }) => author === 'staff')).toHaveLength(1);
});

test('staff who try the agent can play both sides', async () => {
  const id = await admin.newSessionWith('support');
  const page = await visit.openAs(admin, `sessions/${id}`);
  await admin.expect(204, 'post', `/sessions/${id}/handoff`);
  await reply(page, 'Ada here.');
  await button(page, "End user's view").click();
  await page.getByText('A person will reply here.').waitFor();
  await chatOf(page).getByText('Ada here.').waitFor();
  await send(page, { message: 'Hello, Ada.' });
  await chatOf(page).getByText('For staff').waitFor();
  expect(await button(page, 'Release to the agent').count()).toBe(0);
});

test('a message that joins a run shows at once, and stays after the reply that it overtook', async () => {
  const { customer, id, path, ask } = await conversation('Mara');
  const gate = new Gate();
  await ask('Send it to Paris.', say('Off to Paris.', { pieceLength: 4, pause: { gate, after: 1 } }));
  const page = await visit.openAs(admin, path, { viewport: { width: 1000, height: 800 } });
  const said = () => chatOf(page).locator('.said, .markdown').allInnerTexts();
  await chatOf(page).getByText('Off', { exact: true }).waitFor();
  await customer.submit(id, model.on('No, Rome.', say('Off to Rome.')));
  await chatOf(page).getByText('The agent will read this next').waitFor();
  expect(await said()).toEqual(['Send it to Paris.', 'Off', 'No, Rome.']);
  gate.open();
  const whole = ['Send it to Paris.', 'Off to Paris.', 'No, Rome.', 'Off to Rome.'];
  await button(page, 'Copy the answer').waitFor();
  expect(await said()).toEqual(whole);
  await page.reload();
  await button(page, 'Copy the answer').waitFor();
  expect(await said()).toEqual(whole);
});
