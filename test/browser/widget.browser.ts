import { describe, expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { button, chatOf, chooseFiles, downloadFrom, PHONE, send, violationsOn } from './use-browser.js';
import { messagesOn, press, shows, useWidget } from './use-widget.js';

const { visit, model, outside, shop, script, load, openChat, customer } = useWidget();
const { admin } = visit;
const halting = (text, gate) => say(text, { pieceLength: 6, pause: { gate, after: 2 } });
const FAILED_REQUEST = /Failed to load resource|net::ERR/;

/** Decides the call that this test's customer has waiting. */
async function decide(approved = true, decider = admin) {
  const isTheirs = ({ end_user }) => end_user === shop.customerId;
  const { run_id, call_id } = await until('a call', async () => (await decider.get('/approvals')).find(isTheirs));
  await decider.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved });
}

const sessionPath = async () => `/sessions/${(await admin.get(`/sessions?end_user=${shop.customerId}`))[0].id}`;

it('is at most 60 kB as it is sent', async () => {
  const { headers } = await fetch(`${visit.url}/widget.js`);
  expect(headers.get('content-encoding')).toBe('gzip');
  expect(Number(headers.get('content-length'))).toBeLessThanOrEqual(60_000);
});

it('streams Markdown that stays text, through a reload and into a new tab', async () => {
  const page = await openChat();
  const rest = new Gate();
  const reply =
    'Good **day** to you. 12*3*4 is in C:\\Users\\ada\\_file.txt <img src=x> [x](javascript:alert(1)) ![y](http://127.0.0.1:9/y.png)';
  await send(page, model.on('Hello <b>.', halting(reply, rest)));
  await chatOf(page).locator('strong', { hasText: 'day' }).waitFor();
  await page.reload();
  await shows(page, 'Good day');
  rest.open();
  await button(page, 'Regenerate').waitFor();
  const said = await messagesOn(page);
  expect(said[1]).toBe('Good day to you. 12*3*4 is in C:\\Users\\ada\\_file.txt <img src=x> x y');
  expect(await chatOf(page).locator('img, b, a[href^=javascript]').count()).toBe(0);

  const tab = await openChat(await page.context().newPage());
  await shows(tab, 'Good day');
  expect(await messagesOn(tab)).toEqual(said);
});

it('shows entities as their characters, and no definition of a link', async () => {
  const page = await openChat();
  await send(page, model.on('Who?', say('[AT&amp;T][1], `&amp;`\n\n[1]: https://shop.example/?a=1&amp;b=2')));
  await button(page, 'Regenerate').waitFor();
  expect((await messagesOn(page))[1]).toBe('AT&T, &amp;');
  expect(await chatOf(page).getByRole('link', { name: 'AT&T' }).getAttribute('href')).toBe(
    'https://shop.example/?a=1&b=2',
  );
});

it('keeps a draft through a reload, and from the next customer on the same tab', async () => {
  const page = await openChat();
  const box = page.getByLabel('Message', { exact: true });
  await send(page, model.on('Mine.', say('Yours.')));
  await shows(page, 'Yours.');
  await box.fill('A private draft');
  await page.reload();
  await until('the draft', async () => (await box.inputValue()) === 'A private draft');

  shop.customerId += '-next';
  const next = await customer();
  await admin.ended(
    await next.submit(await next.newSessionWith('support', { chat_id: 'c' }), model.on('Hi.', say('Next.'))),
  );
  await page.reload();
  await shows(page, 'Next.');
  expect(await box.inputValue()).toBe('');
});

it('edits, regenerates, rates, steers and starts over', async () => {
  const page = await openChat();
  await send(page, model.on('One.', say('First.'), say('Again.')));
  await press(page, 'Regenerate');
  await shows(page, 'Again.');
  await press(page, 'Not helpful');
  await until('the rating', async () => (await admin.get(`/runs?feedback=down&end_user=${shop.customerId}`)).length);

  const rest = new Gate();
  const edited = model.on('To Paris.', halting('Off to Paris, then.', rest));
  await press(page, 'Edit');
  await page.getByRole('textbox', { name: 'Edit' }).fill(edited.message);
  await page.keyboard.press('Enter');
  await shows(page, 'Off to Paris');
  const correction = model.on('No, Rome.', say('Off to Rome.'));
  await send(page, correction);
  await until('it to be stored', async () => (await admin.get(`${await sessionPath()}/messages`)).length === 2);
  rest.open();
  await shows(page, 'Off to Rome.');
  await button(page, 'Regenerate').waitFor();
  expect(await messagesOn(page)).toEqual([edited.message, 'Off to Paris, then.', correction.message, 'Off to Rome.']);

  await press(page, 'New chat');
  await chatOf(page).getByText('Off to Rome.').waitFor({ state: 'detached' });
  await send(page, model.on('Anew.', say('From the top.')));
  await shows(page, 'From the top.');
  await page.reload();
  await shows(page, 'From the top.');
  expect(await messagesOn(page)).toHaveLength(2);
});

describe('a refund that staff decide', () => {
  async function askRefund() {
    const page = await openChat();
    const asked = model.on('Refund it.', callTool('refund_order', { amount: 80 }), say('I have asked.'));
    await send(page, asked);
    await shows(page, 'I have asked.');
    await shows(page, 'You will hear back here');
    return page;
  }

  async function expectSettled(page, text, outcome = 'Done') {
    for (const again of [() => undefined, () => page.reload()]) {
      await again();
      await shows(page, text);
      await shows(page, `Refund order ${outcome}`);
    }
    expect(await chatOf(page).textContent()).not.toMatch(/refund_order|llm_|hear back|[{}]/);
  }

  it.each([
    ['asks', callTool('ask_user', { question: 'Which card?' }), 'Which card?'],
    ['waits for staff', callTool('change_address'), 'Waiting for our staff'],
    ['waits for the customer', callTool('cancel_order'), 'Please confirm'],
    ['fails', httpError(400), 'something went wrong'],
  ])('is shown as paid when the follow-up %s', async (_, followUp, text) => {
    const page = await askRefund();
    model.otherwise = () => followUp;
    await decide();
    await expectSettled(page, text);
  });

  it('is shown as paid when the follow-up is stopped', async () => {
    const page = await askRefund();
    model.otherwise = () => halting('It has been paid back.', new Gate());
    await decide();
    await shows(page, 'It has been');
    await press(page, 'Stop');
    await expectSettled(page, 'This reply was stopped.');
  });

  it('is shown as denied after the browser was offline, and its token has expired', async () => {
    visit.allow(FAILED_REQUEST);
    shop.tokenFields = { expires_in: 4 };
    const page = await askRefund();
    const token = await visit.newEndUser(shop.customerId, shop.tokenFields);
    await page.context().setOffline(true);
    model.otherwise = () => say('They said no.');
    await decide(false);
    await page.getByRole('alert').getByText('reach the chat').waitFor();
    await until('tokens to expire', async () => (await token.request('get', '/sessions')).status === 401, 20);
    await page.context().setOffline(false);
    await expectSettled(page, 'They said no.', 'Not approved');
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('leaves one reply when it is regenerated', async () => {
    const page = await askRefund();
    model.otherwise = () => say('It is through.');
    await decide();
    await shows(page, 'It is through.');
    model.reset();
    model.otherwise = () => say('Already refunded.');
    await press(page, 'Regenerate');
    await shows(page, 'Already refunded.');
    expect((await messagesOn(page)).slice(1)).toEqual(['Already refunded.']);
    expect(outside.requests).toHaveLength(1);
  });
});

describe('a confirmation', () => {
  async function ask(page = visit.page) {
    await openChat(page);
    const call = callTool('cancel_order', { order_id: 'A-1002', refund: { toCard: true } });
    await send(page, model.on('Cancel it.', call, say('As you wish.')));
    const card = page.getByRole('group', { name: 'Please confirm: Cancel order' });
    expect(await card.locator('dt, dd').first().textContent()).toBeTruthy();
    return { page, card };
  }

  it('is in plain words, and No does nothing', async () => {
    const { page, card } = await ask();
    expect((await card.locator('dl > *').allTextContents()).sort()).toEqual([
      'A-1002',
      'Order ID',
      'Refund',
      'To card: Yes',
    ]);
    expect(await violationsOn(page)).toEqual([]);
    await press(page, 'No');
    await shows(page, 'Cancel order You said no');
    expect(outside.requests).toEqual([]);
  });

  it('loses its buttons once it is decided elsewhere, or has lapsed', async () => {
    const { page, card } = await ask();
    await decide(true, await customer());
    await shows(page, 'Cancel order Done');
    await card.waitFor({ state: 'detached' });
    await send(page, model.on('The other too.', callTool('cancel_order', { order_id: 'A-1003' })));
    await card.waitFor();
    await admin.expect(204, 'post', `${await sessionPath()}/handoff`);
    await shows(page, 'Cancel order Not done');
    await card.waitFor({ state: 'detached' });
  });

  it('tells the loser of a race what counted', async () => {
    visit.allow(/409/);
    const { page } = await ask();
    await page.route('**/approvals/*', (route) => decide().then(() => route.continue()));
    await press(page, 'No');
    await page.getByRole('alert').getByText('already decided').waitFor();
    await shows(page, 'Cancel order Done');
  });
});

it('keeps a stopped reply and a failed one, and outlives a restart in mid-reply', async () => {
  visit.allow(FAILED_REQUEST);
  const page = await openChat();
  await send(page, model.on('A story.', halting('Once upon a time there was a kettle.', new Gate())));
  await shows(page, 'Once upon a');
  await press(page, 'Stop');
  await shows(page, 'This reply was stopped.');
  await send(
    page,
    model.on('Another.', httpError(400), halting('A lost beginning.', new Gate()), say('The whole tale.')),
  );
  await shows(page, 'something went wrong');
  await page.reload();
  await shows(page, 'Once upon a');
  await press(page, 'Try again');
  await shows(page, 'A lost');
  await visit.stop();
  const unsent = model.on('Still there?', say('Yes.'));
  await send(page, unsent);
  await shows(page, 'Not sent.');
  await visit.start();
  await shows(page, 'The whole tale.');
  await press(page, 'Try again');
  await shows(page, /^Yes/);
  await button(page, 'Regenerate').waitFor();
  expect((await messagesOn(page)).slice(3)).toEqual(['The whole tale.', unsent.message, 'Yes.']);
}, 120_000);

it('opens a citation, and gives a refused file back with its message', async () => {
  visit.allow(/422|415/);
  await admin.request('put', '/knowledge/help/documents/returns', { title: 'Returns', text: 'Returns take 30 days.' });
  const page = await openChat();
  const cite = ({ toolResults }) => say(`You have 30 days [${/"ref":"(\w+)"/.exec(toolResults.join())![1]}].`);
  await send(page, model.on('How long?', callTool('search_help', { query: 'returns' }), cite));
  await press(page, 'Source 1');
  await shows(page, 'Returns take 30 days.');
  expect(await chatOf(page).textContent()).toContain('You have 30 days1.');
  expect(await violationsOn(page)).toEqual([]);

  await chooseFiles(button(page, 'Attach files'), { 'broken.pdf': '%PDF-1.7 \0\0' });
  await send(page, { message: 'See this.' });
  await shows(page, /Not sent.*broken.pdf.*damaged/);
  await press(page, 'Change it');
  expect(await page.getByLabel('Message', { exact: true }).inputValue()).toBe('See this.');
  await button(page, 'Remove broken.pdf').waitFor();
});

it("runs the page's own tools, in the page's own element", async () => {
  const page = await openChat();
  await page.evaluate(`document.querySelector('agentcore-chat').tools = {
    read_cart: { description: 'Read the cart.', execute: () => ({ items: (window.reads = (window.reads ?? 0) + 1) }) },
    pick_date: { execute: (_, { element }) => new Promise((resolve) =>
      element.append(Object.assign(document.createElement('button'), { textContent: 'Monday', onclick: () => resolve('Monday') }))) },
  }`);
  const told = ({ toolResults }) => say(`Got ${toolResults.join(' ')}`);
  await send(page, model.on('Collect it.', callTool('read_cart'), callTool('pick_date'), told));
  await press(page, 'Monday');
  await shows(page, /Got.*"items":1.*Monday/);
  expect([await page.evaluate('window.reads'), await button(page, 'Monday').count()]).toEqual([1, 0]);
});

it('makes a visitor only for a first message, and brings their chat along when they sign in', async () => {
  const signedIn = shop.body;
  shop.body = script('data-agent="support" data-suggestions="Opening hours?|Delivery?"');
  const requests: string[] = [];
  visit.page.on('request', (request) => requests.push(new URL(request.url()).pathname));
  const page = await openChat();
  await button(page, 'Delivery?').waitFor();
  expect(requests.filter((path) => path !== '/favicon.ico')).toEqual(['/', '/widget.js']);
  model.otherwise = ({ text }) => say(text.includes('SW1') ? 'Tomorrow.' : 'I see no file.');
  await chooseFiles(button(page, 'Attach files'), { '"q".txt': 'SW1' });
  await press(page, 'Delivery?');
  await shows(page, 'Tomorrow.');

  shop.body = signedIn;
  await page.reload();
  expect(await downloadFrom(button(page, '"q".txt'))).toBe('SW1');
  expect(await admin.get(`${await sessionPath()}/messages`)).toHaveLength(2);
});

it('works by keyboard, and marks a reply that comes while it is closed', async () => {
  const page = await load(visit.page);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.keyboard.type(model.on('Hi.', say('Good day.')).message);
  await page.keyboard.press('Enter');
  await shows(page, 'Good day.');
  await page.keyboard.press('Escape');
  await admin.expect(201, 'post', `${await sessionPath()}/replies`, { text: 'A word from us.' });
  await button(page, 'Open chat. New message').waitFor();
  await page.keyboard.press('Enter');
  await shows(page, 'A word from us.');
});

it.each(['light', 'dark'] as const)('fills a phone, right to left, with its own texts: %s', async (colorScheme) => {
  shop.direction = 'rtl';
  shop.body = script(
    'data-agent="support" data-token-url="/token" data-title="الدعم" data-accent="#ffd400" data-yes="نعم"',
  );
  const page = await openChat({ ...PHONE, colorScheme });
  await send(page, model.on('مرحبا', callTool('cancel_order', { order_id: 'A-1' }, { content: 'أهلا' })));
  await button(page, 'نعم').waitFor();
  expect(await page.getByRole('dialog', { name: 'الدعم' }).boundingBox()).toEqual({ x: 0, y: 0, ...PHONE.viewport });
  expect((await button(page, 'Send').boundingBox())!.x).toBeLessThan(50);
  expect(await violationsOn(page)).toEqual([]);
});

it('is an element too, in its own place on the page', async () => {
  shop.body = `<agentcore-chat agent="support" token-url="/token" greeting="Ask away."></agentcore-chat>${script('')}`;
  const page = await load(visit.page);
  await shows(page, 'Ask away.');
  await send(page, model.on('Hi.', say('Good day.')));
  await shows(page, 'Good day.');
  expect([await button(page, 'Open chat').count(), await violationsOn(page)]).toEqual([0, []]);
});
