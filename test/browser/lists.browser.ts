// Filters, figures and pages.
import { expect, test } from '@jest/globals';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useShop } from './shop.js';
import { button, link, rowOf, violationsOn } from './use-browser.js';

const { visit, model, askRefund, talk } = useShop();
const { admin } = visit;

const messagesOn = (page) => page.locator('td.main a').allInnerTexts();

test('"Needs approval" finds a call that waits in the background, and a conversation with a person says so', async () => {
  const customer = await visit.newEndUser('waiting');
  await talk(customer, model.on('Send another.', callTool('replace'), say('I have asked.')));
  const { run } = await talk(customer, model.on('A person, please.', say('One moment.')));
  await askRefund('parked', 'Mara', 'A-1042');
  await until('both approvals', async () => (await admin.get('/approvals')).length === 2);
  await admin.expect(204, 'post', `/sessions/${run.session_id}/handoff`);

  const page = await visit.openAs(admin, 'conversations');
  await rowOf(page, 'A person, please.').getByText('With a person').waitFor();
  expect(await page.getByText('With a person').count()).toBe(1);
  expect(await violationsOn(page)).toEqual([]);
  await admin.expect(204, 'post', `/sessions/${run.session_id}/release`);
  await page.getByText('With a person').waitFor({ state: 'detached' });

  await page.getByLabel('Status').selectOption('needs_approval');
  await rowOf(page, 'A person, please.').waitFor({ state: 'detached' });
  await rowOf(page, 'Send another.').getByText('Needs approval').waitFor();
  expect(await messagesOn(page)).toEqual([expect.stringContaining('A-1042'), 'Send another.']);
});

test('the list behind a figure counts the same days as the figure, in any time zone', async () => {
  await talk(await visit.newEndUser('far-away'), model.on('Hi.', say('Hello.')));
  const page = await visit.openAs(admin, 'usage?days=7', { timezoneId: 'Pacific/Kiritimati' });
  const sinceOf = async (path) =>
    new URL((await page.waitForRequest((each) => each.url().startsWith(visit.url + path))).url()).searchParams.get(
      'since',
    )!;
  const [counted] = await Promise.all([sinceOf('/usage?'), page.reload()]);
  const [listed] = await Promise.all([sinceOf('/runs?'), page.getByRole('link', { name: /^far-away/ }).click()]);
  expect(Date.parse(listed)).toBe(Date.parse(counted));
  expect(await page.getByLabel('From (UTC)').inputValue()).toBe(counted);
  await rowOf(page, 'Hello.').getByText(/UTC$/).waitFor();
});

test("a request that fails leaves no other period's figures, and no other search's memories", async () => {
  await talk(await visit.newEndUser('counted'), model.on('Hi.', say('Hello.')));
  await admin.expect(201, 'post', '/memory', { content: 'Lives in Lima.' });
  const page = await visit.openAs(admin, 'usage');
  await page.getByText('Runs by day').waitFor();
  visit.allow(/ERR_FAILED/);
  await page.route(
    ({ pathname }) => ['/usage', '/memory/search'].includes(pathname),
    (route) => route.abort(),
  );
  await link(page, '7 days').click();
  await page.getByRole('alert').waitFor();
  expect(await page.getByRole('group', { name: 'Measure' }).count()).toBe(0);

  await link(page, 'Memories').click();
  await page.getByText('Lives in Lima.').waitFor();
  await page.getByRole('searchbox').fill('cats');
  await page.getByRole('alert').waitFor();
  expect(await page.getByText('Lives in Lima.').count()).toBe(0);
});

test('deleting the last row of page 2 shows page 1', async () => {
  for (let n = 0; n <= 50; n++) await visit.user.expect(201, 'post', '/auth/api-keys', { name: `key-${n}.` });
  const page = await visit.open('keys');
  await button(page, 'Older').click();
  await button(rowOf(page, 'key-0.'), 'Revoke key').click();
  await button(page, 'Revoke').click();
  await rowOf(page, 'key-50.').waitFor();
  expect(await page.getByText('No keys yet').count()).toBe(0);
  await button(page, 'Older').waitFor({ state: 'detached' });
});

test('Back from a run and a reload return to its page and its row, and a new filter starts at page 1', async () => {
  model.otherwise = () => say('Noted.');
  const session = await visit.user.newSession();
  for (let n = 0; n < 75; n++) await visit.user.run(session, `Note ${n}.`);
  const page = await visit.open('conversations');
  await button(page, 'Older').click();
  await link(page, 'Note 1.').click();
  await page.getByRole('complementary', { name: 'Trace' }).waitFor();
  await page.goBack();
  await link(page, 'Note 1.').and(page.locator(':focus')).waitFor();
  expect((await link(page, 'Note 1.').boundingBox())!.y).toBeLessThan(page.viewportSize()!.height);
  await page.reload();
  await page.getByText('Page 2').waitFor();
  await button(page, 'Newer').click();
  await link(page, 'Note 74.').waitFor();

  await button(page, 'Older').click();
  await page.getByLabel('Status').selectOption('completed');
  await page.getByText('Page 1').waitFor();
}, 120_000);
