// The pages on which admins look after schedules, webhooks, knowledge, keys and accounts.
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { newEmail } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useShop } from './shop.js';
import { button, chooseFiles, downloadFrom, link, rowOf, violationsOn } from './use-browser.js';

const { visit, model, outside } = useShop();
const { admin } = visit;

/** The next POST to this path reaches the server, and its answer never reaches the page. */
async function loseNextAnswer(page: Page, path: string): Promise<void> {
  visit.allow(/ERR_FAILED/);
  let isLost = false;
  await page.route(`${visit.url}${path}`, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

const schedulesWith = async (text) => (await admin.get('/schedules')).filter(({ message }) => message.includes(text));

async function saveNewSchedule(page: Page, message: string): Promise<void> {
  await button(page, 'New schedule').click();
  await page.getByLabel('Message', { exact: true }).fill(message);
  await page.getByLabel('Cron line').fill('0 9 29 2 *');
  await button(page, 'Save').click();
}

test('a schedule whose answer was lost is made once, whether it is saved again, changed first, or typed anew', async () => {
  const page = await visit.openAs(admin, 'schedules');
  const dialog = page.getByRole('dialog');
  visit.allow(/409/);
  const retries = {
    'Saved again.': () => button(page, 'Save').click(),
    'Changed first.': async () => {
      await page.getByLabel('Time zone').fill('Asia/Tokyo');
      await button(page, 'Save').click();
    },
    'Typed anew.': () => page.reload().then(() => saveNewSchedule(page, 'Typed anew.')),
  };
  for (const [message, retry] of Object.entries(retries)) {
    await loseNextAnswer(page, '/schedules');
    await saveNewSchedule(page, message);
    await dialog.getByRole('alert').waitFor();
    await retry();
    await dialog.waitFor({ state: 'detached' });
    expect(await schedulesWith(message)).toHaveLength(1);
  }
  expect(await schedulesWith('Changed first.')).toMatchObject([{ timezone: 'Asia/Tokyo' }]);

  await saveNewSchedule(page, 'Typed anew.');
  await dialog.waitFor({ state: 'detached' });
  expect(await schedulesWith('Typed anew.')).toHaveLength(2);
});

test('a key whose answer was lost leaves no twin, and an older one of its name stays', async () => {
  const older = await visit.user.expect(201, 'post', '/auth/api-keys', { name: 'backend' });
  const page = await visit.open('keys');
  await loseNextAnswer(page, '/auth/api-keys');
  await page.getByLabel('Name of the new key').fill('backend ');
  await button(page, 'Create key').click();
  await page.getByRole('alert').waitFor();
  await button(page, 'Create key').click();
  const shown = await page.getByRole('status', { name: 'New key' }).locator('code').innerText();
  expect((await visit.user.get('/auth/api-keys')).map(({ prefix }) => prefix)).toEqual([
    shown.slice(0, 9),
    older.prefix,
  ]);
});

test("spaces are no message, and no part of an end user's id", async () => {
  await visit.newEndUser('spaced');
  const page = await visit.openAs(admin, 'schedules');
  visit.allow(/422/);
  await saveNewSchedule(page, '   ');
  await page.getByRole('alert').getByText("The message can't be empty").waitFor();
  await page.getByLabel('Message', { exact: true }).fill('For one.');
  await page.getByLabel("End user's id").fill('spaced ');
  await page.getByLabel('Time zone').fill(' UTC ');
  await button(page, 'Save').click();
  await rowOf(page, 'For one.').waitFor();
  expect(await schedulesWith('For one.')).toMatchObject([{ end_user: 'spaced', timezone: 'UTC' }]);

  await page.goto(`${visit.url}/console/agents/support`);
  await button(page, 'Try as an end user').click();
  await page.getByLabel("End user's id").fill('  ');
  await button(page, 'Start').click();
  await page.getByRole('alert').getByText("can't be empty").waitFor();
  await page.getByLabel("End user's id").fill('spaced ');
  await button(page, 'Start').click();
  await page.waitForURL(/end_user=spaced$/);
  expect(await admin.get('/end-users?q=spaced')).toHaveLength(1);
});

test('a delivery that fails again stays among the failed, with its answer and its time', async () => {
  outside.on('POST /hooks', () => ({ status: 503, body: '<b>Down</b> for repairs.' }));
  await admin.run(await admin.newSessionWith('support'), model.on('Break.', httpError(400)), 'failed');
  const latest = async () => (await admin.get('/webhooks/deliveries'))[0];
  const { id } = await until('a failed attempt', async () => (await latest())?.last_error && latest());
  await until(
    'it to be given up',
    async () => {
      const { status, next_attempt_at } = await latest();
      // One that is being sent is due again within its lease.
      const isResting = Date.parse(next_attempt_at) > Date.now() + 600_000;
      if (isResting) await admin.expect(202, 'post', `/webhooks/deliveries/${id}/retry`);
      return status === 'failed';
    },
    60,
  );

  const page = await visit.openAs(admin, 'webhooks?status=failed');
  const row = rowOf(page, 'run.failed');
  await row.getByText('503: <b>Down</b> for repairs.').waitFor();
  const tried = new Date((await latest()).last_attempt_at).toLocaleTimeString('en-US', { timeZone: 'UTC' });
  expect(await row.getByText('Last tried').innerText()).toContain(tried.slice(0, -3));
  const gate = new Gate();
  outside.on('POST /hooks', () => gate.pass().then(() => ({ status: 500, body: 'Still down.' })));
  await button(row, 'Send again').click();
  await row.getByText('Retrying').waitFor();
  gate.open();
  await row.getByText('500: Still down.').waitFor();
  await row.getByText('Failed', { exact: true }).waitFor();
  expect(await violationsOn(page)).toEqual([]);

  outside.on('POST /hooks', () => ({}));
  await button(row, 'Send again').click();
  await page.getByText('No failed deliveries').waitFor();
});

test('a schedule that fails or is skipped says so, with no reload', async () => {
  outside.on('POST /hooks', () => ({}));
  const page = await visit.openAs(admin, 'schedules');
  await page.getByRole('heading', { name: 'Schedules', exact: true }).waitFor();
  const now = { agent: 'support', at: new Date().toISOString() };
  await admin.expect(201, 'post', '/schedules', { ...now, message: model.on('Doomed.', httpError(400)).message });
  await rowOf(page, 'Doomed.').getByText('Failed').waitFor();

  const gate = new Gate();
  const { message } = model.on('Slow.', say('At last.', { pieceLength: 2, pause: { gate, after: 1 } }));
  const slow = await admin.expect(201, 'post', '/schedules', { agent: 'support', message, cron: '* * * * * *' });
  await rowOf(page, 'Slow.').getByText('skipped, since the run before had not ended').waitFor();
  expect(await violationsOn(page)).toEqual([]);
  const { last_run_id } = await admin.expect(200, 'patch', `/schedules/${slow.id}`, { paused: true });
  gate.open();
  await admin.ended(last_run_id);
  await until('the webhook', () => outside.requests.length);
});

const documentOf = async (id) => (await admin.get(`/knowledge/help/documents?id=${encodeURIComponent(id)}`))[0];

test('an upload asks before it replaces a document, keeps its title and link, and reads front matter', async () => {
  const label = { title: 'Our returns', url: 'https://example.com/returns' };
  const before = await admin.expect(200, 'put', '/knowledge/help/documents/returns.md', { ...label, text: 'Free.' });
  const page = await visit.openAs(admin, 'knowledge');
  const question = page.getByRole('region', { name: 'Replace returns.md?' });
  await chooseFiles(button(page, 'Upload'), {
    'returns.md': '# Draft\nThey cost 5 EUR.',
    '"q".md': '---\ntitle: Questions\nurl: https://example.com/q\n---\nAsk away.',
  });
  expect(await link(rowOf(page, '"q".md'), 'Questions').getAttribute('href')).toBe('https://example.com/q');
  await question.getByText('Our returns').waitFor();
  expect(await violationsOn(page)).toEqual([]);
  await button(question, 'Keep the old one').click();
  await question.waitFor({ state: 'detached' });
  expect(await documentOf('returns.md')).toEqual(before);

  await chooseFiles(button(page, 'Upload'), { 'returns.md': '# Draft\nThey cost 5 EUR.' });
  await button(question, 'Replace').click();
  await until('the new text', async () => (await documentOf('returns.md')).version !== before.version);
  expect(await documentOf('returns.md')).toMatchObject(label);
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  expect(await admin.get('/files')).toEqual([]);
});

test('a slow upload shows how far it has come, and can be called off', async () => {
  const page = await visit.openAs(admin, 'knowledge');
  await button(page, 'Upload').waitFor();
  const network = await page.context().newCDPSession(page);
  const conditions = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 20_000 };
  await network.send('Network.emulateNetworkConditions', conditions);
  await chooseFiles(button(page, 'Upload'), { 'long.txt': 'Words. '.repeat(400_000) });
  await page.getByText(/^[1-9]\d?%$/).waitFor();
  await button(page, 'Cancel the upload of long.txt').click();
  await chooseFiles(button(page, 'Upload'), { 'short.txt': 'A word.' });
  await rowOf(page, 'short.txt').waitFor();
  expect([await documentOf('long.txt'), await page.getByRole('alert').count()]).toEqual([undefined, 0]);
});

test('an upload goes on while its page is left, and a refusal stays until it is dismissed', async () => {
  const page = await visit.openAs(admin, 'knowledge');
  const gate = new Gate();
  await page.route(`${visit.url}/files`, (route) => gate.pass().then(() => route.continue()));
  visit.allow(/415/);
  await chooseFiles(button(page, 'Upload'), { 'tool.exe': 'MZ\0\0', 'slow.md': 'Worth the wait.' });
  await page.getByRole('progressbar', { name: 'Upload of tool.exe' }).waitFor();
  expect(await violationsOn(page)).toEqual([]);
  await link(page, 'Agents').click();
  await link(page, 'Knowledge').click();
  await page.getByRole('progressbar', { name: 'Upload of slow.md' }).waitFor();
  await link(page, 'Agents').click();
  const cleanedUp = page.waitForResponse((response) => response.request().method() === 'DELETE');
  gate.open();
  await cleanedUp;
  expect(page.url()).toMatch(/agents$/);

  await link(page, 'Knowledge').click();
  await rowOf(page, 'slow.md').waitFor();
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  await page.reload();
  await page.getByRole('alert').getByText('tool.exe:').waitFor();
  await button(page, 'Dismiss').click();
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

test('an account changes its email and name, and so can an admin', async () => {
  const [page, email] = [await visit.open('account'), newEmail()];
  visit.allow(/409/);
  await page.getByLabel('Name (optional)').fill('Cy ');
  await page.getByLabel('Email').fill('ada@example.com');
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('already registered').waitFor();
  await page.getByLabel('Email').fill(email);
  await button(page, 'Save').click();
  await page.getByText('Your details have been saved.').waitFor();
  await link(page, 'Cy').waitFor();
  await visit.user.logIn(email).expect(200);

  const accounts = await visit.openAs(admin, 'accounts');
  await button(rowOf(accounts, email), 'Edit account').click();
  await accounts.getByLabel('Email').fill('cy@example.com');
  await accounts.getByLabel('Name (optional)').fill('');
  expect(await violationsOn(accounts)).toEqual([]);
  await button(accounts, 'Save').click();
  await rowOf(accounts, 'cy@example.com').waitFor();
  expect(await visit.user.get('/auth/me')).toMatchObject({ email: 'cy@example.com', username: null, role: 'member' });
});

test('a user lists, downloads and deletes their own files', async () => {
  const upload = (client, name) => client.request('post', '/files').attach('file', Buffer.from('Hello.'), name);
  await upload(visit.user, 'mine.txt').expect(201);
  await upload(await visit.newStaff('Di'), 'theirs.txt').expect(201);
  const page = await visit.open('account');
  await rowOf(page, 'mine.txt').getByText('6 bytes').waitFor();
  expect(await violationsOn(page)).toEqual([]);
  expect(await downloadFrom(button(page, 'Download'))).toBe('Hello.');
  await button(page, 'Delete file').click();
  await button(page, 'Delete').click();
  await page.getByText('No files yet').waitFor();
  expect(await visit.user.get('/files')).toEqual([]);
});

// Last, since it takes the agents away.
test('a schedule whose agent is gone says so, before its time and after', async () => {
  const once = { agent: 'billing', at: '2099-01-01T09:00:00' };
  const { id } = await admin.expect(201, 'post', '/schedules', { ...once, message: 'Orphaned.' });
  await visit.stop();
  visit.sandbox.writeConfigFile({});
  await visit.start();
  const page = await visit.openAs(admin, 'schedules');
  const row = rowOf(page, 'Orphaned.');
  await row.getByText('so it will be skipped').waitFor();
  await admin.expect(200, 'patch', `/schedules/${id}`, { at: new Date().toISOString() });
  await row.getByText('skipped, since its agent was not in the config file').waitFor();
  await row.getByText('Skipped', { exact: true }).waitFor();
  expect(await row.innerText()).not.toMatch(/Done|Completed/);
});
