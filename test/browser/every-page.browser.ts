// Each page, empty and full, on a desk and on a phone. With SCREENSHOTS set to a folder, it saves a picture of each.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useShop } from './shop.js';
import { PHONE, violationsOn } from './use-browser.js';

const { visit, model, outside, askRefund, talk } = useShop();
const { admin } = visit;
const { SCREENSHOTS } = process.env;

const FINGER_PX = 44;
const LONG = 'Donaudampfschifffahrtsgesellschaft'.repeat(4);

/** Each address, with a text that shows that it has loaded. */
const EMPTY = {
  '': 'What shall we try',
  inbox: 'Nothing waits for you',
  conversations: 'No conversations yet',
  usage: 'No agent ran',
  knowledge: 'No documents yet',
  'end-users': 'No end users yet',
  tenants: 'No tenants yet',
  schedules: 'No schedules yet',
  webhooks: 'No deliveries yet',
  memories: 'No memories yet',
  keys: 'No keys yet',
  account: 'No files yet',
};

async function fill(): Promise<Record<string, string>> {
  outside.on('POST /hooks', () => ({ status: 503 }));
  await admin.expect(200, 'put', '/knowledge/help/documents/returns.md', { title: 'Returns', text: 'They are free.' });
  await admin.expect(200, 'put', `/knowledge/help/documents/${LONG}`, { title: LONG, text: 'A long word.' });
  const decided = await askRefund('customer-17', 'Mara Lindqvist', 'A-1042');
  await admin.expect(204, 'post', await admin.parked(decided), { approved: true });
  await admin.ended(decided);
  await admin.expect(204, 'put', `/runs/${decided}/feedback`, { rating: 'up', comment: 'Quick and right.' });
  const parked = await askRefund('customer-23', 'Noor Haddad', 'B-2077');
  const verbose = await visit.newEndUser(LONG);
  await talk(verbose, model.on(LONG, httpError(400)), 'failed');
  await until('a failed delivery', async () => (await admin.get('/webhooks/deliveries'))[0]?.last_error);

  model.on('When was it paid?', say('Last week.'));
  const script = model.on(
    'Can I still return it?',
    callTool('search_help', { query: 'returns' }),
    callTool('agent__billing', { message: 'When was it paid?' }),
    ({ toolResults }) => say(`Yes, and it is free [${/"ref":"(\w+)"/.exec(toolResults[0]!)![1]}].`),
  );
  const own = await admin.newSessionWith('support', { name: 'Returns' });
  await admin.run(own, script);
  await admin.waiting(await admin.submit(own, model.on('Collect it.', callTool('pick_date'))));
  const schedule = { agent: 'support', message: 'Tell the customer where their orders are.', cron: '0 9 29 2 *' };
  await admin.expect(201, 'post', '/schedules', { ...schedule, end_user: 'customer-17' });
  await admin.expect(201, 'post', '/schedules', { ...schedule, message: LONG, paused: true });
  await admin.expect(201, 'post', '/memory', { content: 'Prefers short answers.' });
  await admin.expect(201, 'post', '/auth/api-keys', { name: 'backend' });
  await admin.request('post', '/files').attach('file', Buffer.from('Paid.'), `${LONG}.txt`).expect(201);
  return {
    inbox: 'Espresso grinder',
    'inbox?status=decided': 'Approved by you',
    conversations: 'Rated up',
    [`runs/${decided}`]: 'Quick and right.',
    [`runs/${parked}`]: 'No decision has been made.',
    [`sessions/${own}`]: 'Your app would answer',
    agents: 'Settles questions',
    'agents/support': 'Look an order up',
    usage: 'Runs by day',
    knowledge: 'returns.md',
    'end-users': 'Mara Lindqvist',
    schedules: 'Paused',
    webhooks: 'Retrying',
    accounts: 'ada@example.com',
    account: 'Download',
    memories: 'Prefers short answers.',
    keys: 'Never used',
  };
}

function sidewaysOn(page: Page): Promise<string[]> {
  return page
    .locator('html, .scroller, .detail, .table')
    .evaluateAll((boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => `too wide: ${box.className}`),
    );
}

/** A value's link is part of a line of text. */
function smallTargetsOn(page: Page): Promise<string[]> {
  return page
    .locator('button, input, select, textarea, a:not(.value), [role=option]')
    .filter({ visible: true })
    .evaluateAll(
      (targets: HTMLElement[], least) =>
        targets
          .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < least)
          .map((one) => `too small: ${one.outerHTML}`),
      FINGER_PX,
    );
}

async function faultsOf(pages: Record<string, string>, state: string): Promise<string[]> {
  const faults: string[] = [];
  for (const device of ['desk', 'phone']) {
    const isPhone = device === 'phone';
    const page = await visit.openAs(admin, 'nowhere', isPhone ? PHONE : {});
    for (const [index, [path, text]] of Object.entries(pages).entries()) {
      await page.emulateMedia({ colorScheme: isPhone ? 'dark' : 'light' });
      // Without a page load, which would take as long again.
      await page.evaluate(`history.pushState(null, '', '/console/${path}'); dispatchEvent(new Event('popstate'))`);
      await page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor();
      const found = [await violationsOn(page), await sidewaysOn(page), isPhone ? await smallTargetsOn(page) : []];
      faults.push(...found.flat().map((fault) => `${device} /${path}: ${fault}`));
      for (const colorScheme of SCREENSHOTS ? (['light', 'dark'] as const) : []) {
        await page.emulateMedia({ colorScheme });
        const name = [state, device, colorScheme, String(index).padStart(2, '0')].join('-');
        await page.screenshot({ path: join(SCREENSHOTS!, `${name}.png`) });
      }
    }
  }
  return faults;
}

test('every empty page is accessible, and fits a phone', async () => {
  expect(await faultsOf(EMPTY, 'empty')).toEqual([]);
}, 240_000);

test('every full page is accessible, and fits a phone', async () => {
  expect(await faultsOf(await fill(), 'full')).toEqual([]);
}, 360_000);
