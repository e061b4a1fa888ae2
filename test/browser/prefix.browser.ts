import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PASSWORD } from '../support/client.js';
import { OFFLINE } from '../support/sandbox.js';
import { startPrefixProxy } from '../support/prefix-proxy.js';
import { until } from '../support/until.js';
import { button, chatOf, send, useBrowser } from './use-browser.js';

const visit = useBrowser({ settings: { ...OFFLINE, TRUST_PROXY: 'loopback' } });

let proxy: Awaited<ReturnType<typeof startPrefixProxy>>;
beforeAll(async () => void (proxy = await startPrefixProxy(visit.url, '/help/agent')));
afterAll(() => proxy.stop());

test('behind a prefix the console, /docs and /scalar sign in and work, and store no password', async () => {
  const { page } = visit;
  // Scalar is slow to draw on a busy machine.
  page.setDefaultTimeout(60_000);
  const { email } = await visit.user.get('/auth/me');
  const answerTo = async (path: string, click: Promise<void>) => {
    const [response] = await Promise.all([page.waitForResponse(`**${path}`), click]);
    expect([response.url(), response.status()]).toEqual([proxy.url + path, 200]);
  };
  const storage = () => page.evaluate<string>('JSON.stringify([localStorage, sessionStorage])');
  await page.route(
    ({ href }) => href.startsWith(proxy.url),
    (route) => route.continue(),
  );

  await page.goto(proxy.url);
  await button(page, 'Sign in').click();
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await send(page, { message: 'What is 17 * 23?' });
  await chatOf(page)
    .getByText(/returned: 391/)
    .waitFor();
  expect(page.url()).toContain(`${proxy.url}/console/sessions/`);
  await page.reload();
  await chatOf(page)
    .getByText(/returned: 391/)
    .waitFor();
  expect(await page.locator('a[href="/help/agent/scalar"]').count()).toBe(1);

  await page.goto(`${proxy.url}/docs`);
  await button(page, 'Authorize').click();
  await page.getByLabel('username:').fill(email);
  await page.getByLabel('password:').fill(PASSWORD);
  await answerTo('/auth/token', page.getByRole('button', { name: 'Apply given OAuth2 credentials' }).click());
  await button(page, 'Close').first().click();
  await page.getByText('Get your account').click();
  await button(page, 'Try it out').click();
  await answerTo('/auth/me', button(page, 'Execute').click());
  expect(await storage()).not.toContain(PASSWORD);

  await page.goto(`${proxy.url}/scalar#tag/auth/GET/auth/me`);
  await page.getByRole('button', { name: /Test Request.*get \/auth\/me/i }).click();
  const client = page.getByRole('dialog', { name: 'API Client' });
  await client.getByRole('button', { name: /Selected Auth Type/ }).click();
  await page.getByRole('option', { name: /oauth2/ }).click();
  await page
    .getByRole('option', { name: /bearer/ })
    .first()
    .click();
  await client.getByRole('button', { name: /Selected Auth Type: oauth2/ }).click();
  // The username's box has no label, and follows that of the token URL.
  await client
    .getByRole('region', { name: /^Authentication/ })
    .getByRole('textbox')
    .nth(1)
    .fill(email);
  await client.getByRole('textbox', { name: 'Password' }).fill(PASSWORD);
  await answerTo('/auth/token', client.getByRole('button', { name: 'Authorize' }).click());
  await client.getByRole('button', { name: 'Authorize' }).waitFor({ state: 'hidden' });
  // Scalar shows the token a moment before its requests carry it.
  visit.allow(/status of 401/);
  const sendRequest = client.getByRole('button', { name: /^Send get request/ });
  const answer = await until('a request with the token', async () => {
    const [response] = await Promise.all([page.waitForResponse('**/auth/me'), sendRequest.click()]);
    return response.status() !== 401 && response;
  });
  expect(answer && [answer.url(), answer.status()]).toEqual([`${proxy.url}/auth/me`, 200]);
  expect(await storage()).not.toContain(PASSWORD);
}, 300_000);
