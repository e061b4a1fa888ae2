import { resolve } from 'node:path';
import { expect, it } from '@jest/globals';
import { callTool, say } from '../support/model/index.js';
import { button, chatOf, detailOf, faultsOn, link, rowOf, useBrowser } from './use-browser.js';

const visit = useBrowser({ settings: { CONFIG_FILE: resolve('test/browser/long-work.config.mjs') } });
const { admin, sandbox } = visit;

it("an admin starts a workflow, approves it, and sees its steps' states as they change", async () => {
  const page = await visit.openAs(admin, 'workflows');
  await button(page, 'Start').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Input, as JSON').fill('{"name": Ann}');
  await button(dialog, 'Start').click();
  await dialog.getByText('The input is not JSON').waitFor();
  expect(await faultsOn(page, 'start-workflow')).toEqual([]);
  await dialog.getByLabel('Input, as JSON').fill('{"name": "Ann"}');
  await button(dialog, 'Start').click();
  await page.getByRole('option', { name: /draft/ }).waitFor();
  await button(page, 'Approve').click();
  await page.getByRole('option', { name: /pause.*Waits for its time/ }).waitFor();
  await chatOf(page).getByText('"sent": "Hello, Ann."').waitFor();
  expect(await faultsOn(page, 'workflow')).toEqual([]);

  await link(page, 'Workflows').click();
  await link(page, 'Runs').click();
  await rowOf(page, 'Ann').waitFor();
});

it('a workflow is scheduled', async () => {
  const page = await visit.openAs(admin, 'schedules');
  await button(page, 'New schedule').click();
  await page.getByRole('dialog').getByLabel('Agent').selectOption('workflow:welcome');
  await page.getByLabel('Input, as JSON').fill('{"name": "Bo"}');
  await button(page, 'Save').click();
  await rowOf(page, 'Starts welcome').waitFor();
  expect(await admin.get('/schedules')).toMatchObject([{ workflow: 'welcome', input: { name: 'Bo' }, agent: null }]);
});

it("a script's code stands above its 1,000 calls, and its approval is in the Inbox", async () => {
  const code =
    'for (let ticket = 1; ticket < 1000; ticket++) await tools.label({ ticket });\nreturn tools.close({ ticket: 7 });';
  const script = sandbox.model.on('Label them.', callTool('run_code', { code }), say('All labelled.'));
  const runId = await admin.submit(await admin.newSessionWith('clerk'), script);
  await admin.parked(runId);
  const inbox = await visit.openAs(admin, 'inbox');
  await button(inbox, 'Approve').click();
  await admin.ended(runId);

  const page = await visit.openAs(admin, `runs/${runId}`);
  await chatOf(page)
    .getByRole('link', { name: /run_code/ })
    .click();
  await detailOf(page).getByText('await tools.label').waitFor();
  await page.locator('.row.inner').first().waitFor();
  expect([(await page.getByRole('option').count()) < 50, await chatOf(page).locator('.call').count()]).toEqual([
    true,
    1,
  ]);
  expect(await faultsOn(page, 'script')).toEqual([]);
}, 120_000);
