import { expect, test } from '@jest/globals';
import { button, useBrowser } from './use-browser.js';

const visit = useBrowser();

async function expectOwnAccount(send, shownIn) {
  const { email } = await visit.user.get('/auth/me');
  const [response] = await Promise.all([visit.page.waitForResponse('**/auth/me'), send.click()]);
  expect(response.status()).toBe(200);
  await shownIn.getByText(email).first().waitFor();
}

test('Swagger UI sends an authorised request', async () => {
  const { page } = visit;
  await page.goto(`${visit.url}/docs`);
  await button(page, 'Authorize').click();
  await page.getByLabel('auth-bearer-value').fill(visit.user.token!);
  await page.keyboard.press('Enter');
  await button(page, 'Close').first().click();
  await page.getByText('Get your account').click();
  await button(page, 'Try it out').click();
  await expectOwnAccount(button(page, 'Execute'), page);
});

test('Scalar sends an authorised request', async () => {
  const { page } = visit;
  await page.goto(`${visit.url}/scalar#tag/auth/GET/auth/me`);
  await page.getByRole('button', { name: /Test Request.*get \/auth\/me/i }).click();
  const client = page.getByRole('dialog', { name: 'API Client' });
  await client.getByRole('textbox', { name: 'Bearer Token' }).fill(visit.user.token!);
  await expectOwnAccount(client.getByRole('button', { name: /^Send get request/ }), client);
});
