import { expect, test } from '@jest/globals';
import { Client, newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { OFFLINE } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { button, chatOf, rowOf, useBrowser, violationsOn } from './use-browser.js';

const visit = useBrowser({ settings: OFFLINE });

test('a newcomer registers, gets an answer to each suggestion, and signs in again', async () => {
  const { page } = visit;
  const email = newEmail();
  const enter = async (password) => {
    await page.getByLabel('Email').fill(email);
    await page.getByLabel('Password').fill(password);
    await page.keyboard.press('Enter');
  };
  await page.goto(visit.url);
  await enter('short');
  visit.allow(/422/);
  expect(await page.getByRole('alert').innerText()).toBe('The password needs 8 to 72 characters.');
  expect(await violationsOn(page)).toEqual([]);
  await enter(PASSWORD);
  await page.getByText('The offline model is answering').waitFor();

  const answers = [/returned: 568050/, /returned: .*Asia\/Tokyo/, /returned: Remembered/, /returned: .*B-4417/];
  const suggestions = page.getByRole('group', { name: 'Suggested messages' }).getByRole('button');
  expect(await suggestions.count()).toBe(answers.length);
  for (const [index, answer] of answers.entries()) {
    await suggestions.nth(index).click();
    await chatOf(page).getByText(answer).waitFor();
  }
  await page.getByRole('navigation').getByRole('link', { name: 'What is 15% of 3,787,000?' }).waitFor();

  const address = page.url();
  await button(page, 'Sign out').click();
  await page.goto(address);
  visit.allow(/401/);
  await enter('not the password');
  await page.getByRole('alert').getByText('Wrong email or password.', { exact: true }).waitFor();
  await enter(PASSWORD);
  await chatOf(page).getByText(answers[0]!).waitFor();
});

test('a session is renamed, changed and deleted', async () => {
  const id = await visit.user.newSession(['calculator', 'remember_fact']);
  const page = await visit.open(`sessions/${id}`);
  await button(page, 'Test').click();
  await page.getByLabel('Name', { exact: true }).fill('<b>Sums</b>');
  await page.keyboard.press('Enter');
  await page.getByRole('navigation').getByRole('link', { name: '<b>Sums</b>' }).waitFor();

  await button(page, 'Settings').click();
  await page.getByLabel('Prompt').fill('Be brief.');
  await page.getByLabel('Model').first().selectOption('offline');
  await page.getByRole('radio', { name: /^off/ }).check();
  await page.getByLabel('Use long-term memory').uncheck();
  await page.getByLabel('get_current_datetime').check();
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await visit.user.get(`/sessions/${id}`)).toMatchObject({
    name: '<b>Sums</b>',
    system_prompt: 'Be brief.',
    model: 'offline',
    grounding: 'off',
    memory: false,
    tools_enabled: ['calculator', 'get_current_datetime'],
  });

  await button(page, 'Delete session').click();
  await button(page, 'Delete').click();
  await page.getByText('None yet.').waitFor();
  visit.allow(/404/);
  await visit.open(`sessions/${id}`);
  await page.getByText('There is no such session').waitFor();
});

test('earlier messages load on request, and for a link to one of their runs', async () => {
  const id = await visit.user.newSession(['calculator']);
  const runs: string[] = [];
  for (let turn = 1; turn <= 22; turn++) runs.push((await visit.user.run(id, `What is 1000 + ${turn}?`)).id);
  const page = await visit.open(`sessions/${id}`);
  await chatOf(page).getByText('returned: 1022').waitFor();
  expect(await page.getByRole('article').count()).toBe(20);
  await button(page, 'Show earlier messages').click();
  await chatOf(page).getByText('returned: 1001').waitFor();

  await visit.open(`sessions/${id}/runs/${runs[0]}#step=0`);
  await page.getByRole('complementary').getByText('What is 1000 + 1?').waitFor();

  await visit.open(`sessions/${id}/runs/${runs[12]}`);
  await until('every answer', async () => (await chatOf(page).getByText('returned').count()) === 20);
  await until('the linked answer to be in view', async () => {
    const { y } = (await chatOf(page).getByText('returned: 1013').boundingBox())!;
    return y > 0 && y < page.viewportSize()!.height;
  });
});

test('memories are added, found and deleted', async () => {
  await visit.user.expect(201, 'post', '/memory', { content: 'Has a cat.' });
  const page = await visit.open('memories');
  await page.getByLabel('New memory').fill('Lives in Lima.');
  await page.keyboard.press('Enter');
  await page.getByRole('listitem').getByText('Lives in Lima.').waitFor();
  await page.getByLabel('Search memories').fill('lima');
  await page.getByText('Has a cat.').waitFor({ state: 'detached' });
  await button(page, 'Delete memory').click();
  await button(page, 'Delete').click();
  await page.getByText('No memory matches').waitFor();
  expect(await visit.user.get('/memory')).toMatchObject([{ content: 'Has a cat.' }]);
});

test('an API key is shown once, and works until it is revoked', async () => {
  const page = await visit.open('keys');
  await page.getByLabel('Name of the new key').fill('backend');
  await page.keyboard.press('Enter');
  const key = await page.getByText(/^ac_\w+$/).innerText();
  await rowOf(page, 'Never used').waitFor();
  await new Client(visit, key).get('/auth/me');
  await page.reload();
  await rowOf(page, `${key.slice(0, 9)}…`)
    .getByText('Last used')
    .waitFor();
  await button(page, 'Revoke key').click();
  expect(await page.content()).not.toContain(key);
  await button(page, 'Revoke').click();
  await page.getByText('No keys yet').waitFor();
  await page.locator('h1:focus').waitFor();
  await new Client(visit, key).expect(401, 'get', '/auth/me');
});

test('a token that stops working leads back to the sign-in page', async () => {
  const page = await visit.open();
  await page.getByText('None yet.').waitFor();
  await visit.user.expect(204, 'delete', '/auth/me');
  visit.allow(/401/);
  await page.reload();
  await page.getByLabel('Password').waitFor();
});

test('on a phone, the menu and the trace open over the chat, and nothing scrolls sideways', async () => {
  const id = await visit.user.newSession(['remember_fact']);
  await visit.user.run(id, `Remember ${'x'.repeat(300)}`);
  await visit.page.setViewportSize({ width: 360, height: 740 });
  const page = await visit.open();
  const overflowing = () =>
    page
      .locator('html, .scroller, .detail')
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).length);
  await button(page, 'Menu').click();
  await page.getByRole('link', { name: 'Test' }).click();
  await page.getByRole('navigation').waitFor({ state: 'hidden' });
  await chatOf(page).getByRole('link', { name: 'remember_fact' }).click();
  await page.getByRole('listbox').and(page.locator(':focus')).waitFor();
  expect(await overflowing()).toBe(0);
  await page.keyboard.press('Escape');
  await chatOf(page).locator('a:focus').waitFor();
  await page.getByLabel('Message', { exact: true }).click();
});

test('saving settings keeps what another tab changed meanwhile', async () => {
  const id = await visit.user.newSession(['calculator']);
  const page = await visit.open(`sessions/${id}`);
  await button(page, 'Settings').click();
  await page.getByLabel('get_current_datetime').check();
  const elsewhere = { system_prompt: 'Be brief.', tools_enabled: ['search_memory'] };
  await visit.user.expect(200, 'patch', `/sessions/${id}`, elsewhere);
  expect(await violationsOn(page)).toEqual([]);
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await visit.user.get(`/sessions/${id}`)).toMatchObject({
    system_prompt: 'Be brief.',
    tools_enabled: ['search_memory', 'get_current_datetime'],
  });
});

test('among many memories, typing is kept, a search says where it stops, and an error is in view', async () => {
  for (let n = 0; n < 22; n++) await visit.user.expect(201, 'post', '/memory', { content: `Owns bicycle ${n}.` });
  const page = await visit.open('memories');
  await page.getByText('Owns bicycle 0.').waitFor();
  const gate = new Gate();
  await page.route('**/memory', (route) => gate.pass().then(() => route.continue()));
  const field = page.getByLabel('New memory');
  await field.fill('Has a cat.');
  await field.press('Enter');
  await field.fill('Has a dog.');
  gate.open();
  await page.getByRole('listitem').getByText('Has a cat.').waitFor();
  expect(await field.inputValue()).toBe('Has a dog.');

  await page.getByLabel('Search memories').fill('bicycle');
  await page.getByText('These are the best 20 matches.').waitFor();
  visit.allow(/422/);
  await page.getByLabel('Search memories').fill('x'.repeat(8001));
  const { y } = (await page.getByRole('alert').filter({ hasText: "The search can't be" }).boundingBox())!;
  expect(y).toBeLessThan(page.viewportSize()!.height / 2);
});

// Last, since it leaves registration closed.
test('with registration closed, the page opens on signing in', async () => {
  await visit.stop();
  await visit.start({ ALLOW_REGISTRATION: 'false' });
  const { page } = visit;
  await page.goto(visit.url);
  await button(page, 'Sign in').waitFor();
  expect(await page.getByRole('button').allInnerTexts()).toEqual(['Sign in']);
}, 120_000);
