import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { button, chatOf, chooseFiles, downloadFrom, send, violationsOn } from './use-browser.js';
import { messagesOn, press, shows, useWidget } from './use-widget.js';

const { visit, model, outside, openChat } = useWidget();

async function restartWith(settings) {
  await visit.stop();
  await visit.start(settings);
}

it('a customer is handed to staff, who talk with files both ways and give them back', async () => {
  const page = await openChat();
  const desk = await visit.openAs(visit.admin, 'inbox');
  await send(page, model.on('A person!', callTool('hand_off', { reason: 'Seems cross' }), say('I will fetch one.')));
  await page.getByText('Our team will answer here').waitFor();
  await shows(page, 'I will fetch one.');

  await button(desk, 'Take').click();
  await desk.getByText('This conversation is with you').waitFor();
  await chooseFiles(button(desk, 'Attach files'), { 'label.txt': 'Return label' });
  await desk.getByLabel('Reply', { exact: true }).fill('Here is a *label*.');
  await desk.getByLabel('Reply', { exact: true }).press('Enter');
  const reply = chatOf(page).getByRole('article', { name: 'Ada' });
  await reply.getByText('Here is a *label*.').waitFor();
  expect(await downloadFrom(button(reply, 'label.txt'))).toBe('Return label');

  await chooseFiles(button(page, 'Attach files'), { 'receipt.txt': 'Paid' });
  await send(page, { message: 'Thank you.' });
  await shows(desk, 'Thank you.');
  expect(await downloadFrom(button(chatOf(desk), 'receipt.txt'))).toBe('Paid');
  expect([...(await violationsOn(page)), ...(await violationsOn(desk))]).toEqual([]);
  expect([await button(page, 'Edit').count(), await page.getByText('Seems cross').count()]).toEqual([0, 0]);

  await desk.getByRole('button', { name: /^Release/ }).click();
  await page.getByRole('status').getByText('AI assistant').waitFor();
  await send(page, model.on('One more thing.', say('Go on.')));
  await shows(page, 'Go on.');
  expect(await messagesOn(page)).toHaveLength(6);
}, 120_000);

it('the offline model says what became of a call, and reads out no instruction', async () => {
  await restartWith({
    OPENAI_API_KEY: '',
    OPENAI_BASE_URL: '',
    CHAT_MODEL: '',
    UTILITY_MODEL: '',
    EMBEDDING_MODEL: '',
  });
  const page = await openChat();
  await send(page, { message: 'refund order' });
  await shows(page, 'I have asked for "refund order", and will tell you when it is done.');
  const [{ run_id, call_id }] = await visit.admin.get('/approvals');
  await visit.admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: false });
  await shows(page, '"refund order" was not approved, so nothing was done.');
}, 120_000);

it("a tool's progress is shown while it works, and its file after", async () => {
  const CONFIG_FILE = join(visit.sandbox.folder, 'report.config.mjs');
  const run = `async (_, { progress, files }) => {
    progress('Adding up…');
    await fetch('${outside.url}/sums');
    return files.create('totals.csv', 'a,1');
  }`;
  const tool = `{ name: 'report', description: 'Report.', parameters: z.object({}), run: ${run} }`;
  const agents = '{ support: { public: true, tools: ["report"] } }';
  const zod = createRequire(import.meta.url).resolve('zod');
  writeFileSync(CONFIG_FILE, `import { z } from '${zod}'; export default { codeTools: [${tool}], agents: ${agents} };`);
  await restartWith({ CONFIG_FILE });
  const sums = new Gate();
  outside.on('GET /sums', () => sums.pass().then(() => ({})));
  const page = await openChat();
  await send(page, model.on('My totals.', callTool('report'), say('Here they are.')));
  await shows(page, 'Report Adding up…');
  sums.open();
  await shows(page, 'Report Done');
  expect(await downloadFrom(button(page, 'totals.csv'))).toBe('a,1');
  await press(page, 'Helpful');
  await page.getByRole('button', { name: 'Helpful', exact: true, pressed: true }).waitFor();
}, 120_000);
