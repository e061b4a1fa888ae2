// The example with two tenants, as its README has it, in a real browser and with a real authorisation server.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { Child } from '../support/child.js';
import { Client } from '../support/client.js';
import { freePort } from '../support/loopback.server.js';
import { OFFLINE } from '../support/sandbox.js';
import {
  button,
  chatOf,
  chooseFiles,
  downloadFrom,
  faultsOn,
  link,
  PHONE,
  rowOf,
  send,
  useBrowser,
} from './use-browser.js';

const [PORT, PAGE_PORT, TRACKER_PORT] = [await freePort(), await freePort(), await freePort()].map(String);
const [pages, tracker] = [PAGE_PORT, TRACKER_PORT].map((port) => `http://127.0.0.1:${port}`);
const visit = useBrowser({
  config: () => JSON.parse(readFileSync('examples/tenants/agentcore.json', 'utf8')),
  settings: {
    ...OFFLINE,
    PORT,
    TRACKER_PORT,
    PUBLIC_URL: `http://127.0.0.1:${PORT}`,
    ALLOWED_ORIGINS: pages,
    ENCRYPTION_KEY: 'a key of at least thirty-two characters',
  },
});

let example: Child;
beforeAll(async () => {
  const env = { PAGE_PORT, TRACKER_PORT, AGENTCORE_URL: visit.url, AGENTCORE_KEY: visit.admin.token };
  example = new Child(process.execPath, ['--import', 'tsx', 'examples/tenants/serve.ts'], { env });
  await example.until('its pages', () => example.output.includes('The pages are at'));
}, 120_000);
afterAll(() => example.stop('SIGKILL'));

async function withExample(page: Page): Promise<Page> {
  await page.context().route(
    ({ origin }) => origin === pages || origin === tracker,
    (route) => route.continue(),
  );
  return page;
}

async function chatAt(tenant: string): Promise<Page> {
  const page = await withExample(await visit.openAs(visit.user, 'account'));
  await page.goto(`${pages}/${tenant}`);
  await button(page, 'Open chat').click();
  return page;
}

async function pressSignIn(page: Page): Promise<Page> {
  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('button', { name: /^Sign in to tracker/i }).click(),
  ]);
  return popup;
}

async function allow(popup: Page, name: string): Promise<void> {
  await popup.getByLabel('Your name').fill(name);
  await Promise.all([popup.waitForEvent('close'), button(popup, 'Allow').click({ noWaitAfter: true })]);
}

async function staffOf(tenant: string): Promise<Client> {
  return new Client(
    visit,
    (await visit.user.logIn(`staff@${tenant}.example`, 'only for this example')).body.access_token,
  );
}

it("each company's employee gets its handbook, and opens an issue under their own account", async () => {
  visit.allow(/status of 40[34]/);
  for (const [tenant, days] of Object.entries({ acme: 25, globex: 30 })) {
    const page = await chatAt(tenant);
    await send(page, { message: 'How many days of holiday do I have?' });
    await chatOf(page).getByText(`${days} days`).waitFor();
    await send(page, { message: 'open issue for PRINTER-7' });
    const popup = await pressSignIn(page);
    expect(await faultsOn(page, `sign-in-${tenant}`)).toEqual([]);
    await button(popup, 'Deny').click();
    await popup.getByText('access was not allowed').waitFor();
    expect(await faultsOn(popup, 'denied')).toEqual([]);
    await link(popup, 'Try again').click();
    await allow(popup, `ada-${tenant}`);
    await chatOf(page).getByText(`Opened an issue about PRINTER-7 as ada-${tenant}`).waitFor();
    expect(await page.getByRole('button', { name: /^Sign in/ }).count()).toBe(0);
  }
}, 120_000);

it("a tenant's staff get the desk with only their own data and pages, and sign in from its chat", async () => {
  visit.allow(/status of 404/);
  const page = await withExample(await visit.openAs(await staffOf('acme')));
  await page.getByText('Nothing waits for you').waitFor();
  const names = [
    'Inbox',
    'Conversations',
    'Agents',
    'Usage',
    'Knowledge',
    'End users',
    'Schedules',
    'Accounts',
    'Memories',
    'API keys',
  ];
  const links = await page.getByRole('navigation').getByRole('link').allTextContents();
  expect(links.map((text) => text.trim())).toEqual([...names, 'API reference', 'staff@acme.example']);
  for (const name of names) {
    await link(page.getByRole('navigation'), name).click();
    await page.waitForLoadState('networkidle');
    expect([name, await page.getByRole('main').textContent()]).toEqual([
      name,
      expect.not.stringMatching(/globex|Tenant's id|can't do this/),
    ]);
  }
  await page.goto(`${visit.url}/console/?agent=helpdesk`);
  await send(page, { message: 'open issue for LAMP-2' });
  const popup = await pressSignIn(page);
  expect(await faultsOn(page, 'console-sign-in')).toEqual([]);
  await allow(popup, 'grace');
  await chatOf(page).getByText('Opened an issue about LAMP-2 as grace').first().waitFor();
}, 120_000);

it("the team's staff see usage against budget, filter by tenant, and export and erase one", async () => {
  const page = await visit.openAs(visit.admin, 'tenants');
  await button(rowOf(page, 'acme'), 'Edit tenant').click();
  await page.getByLabel('Tokens a month').fill('0');
  await button(page, 'Save').click();
  await rowOf(page, 'acme').getByText('Spent').waitFor();
  const phone = await visit.openAs(visit.admin, 'tenants', PHONE);
  await rowOf(phone, 'globex').waitFor();
  expect([await faultsOn(page, 'tenants'), await faultsOn(phone, 'tenants-phone')]).toEqual([[], []]);
  expect(JSON.parse(await downloadFrom(button(rowOf(page, 'acme'), 'Export'))).documents).toHaveLength(1);

  await link(rowOf(page, 'acme'), 'acme').click();
  await rowOf(page, 'PRINTER-7').waitFor();
  expect([await page.getByRole('table').textContent(), await faultsOn(page, 'filtered')]).toEqual([
    expect.not.stringContaining('globex'),
    [],
  ]);

  await page.goto(`${visit.url}/console/knowledge?tenant=acme`);
  await chooseFiles(button(page, 'Upload'), { 'pay.md': '# Pay' });
  await rowOf(page, 'pay.md').waitFor();
  expect(await visit.admin.get('/knowledge/handbook/documents?tenant=globex')).toHaveLength(1);

  await page.goto(`${visit.url}/console/tenants`);
  await rowOf(page, 'globex').getByRole('button', { name: /Erase/ }).click();
  await button(page.getByRole('dialog'), 'Erase').click();
  await rowOf(page, 'globex').waitFor({ state: 'detached' });
}, 120_000);
