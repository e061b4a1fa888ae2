import { resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Child } from '../support/child.js';
import { Gate } from '../support/gate.js';
import { freePort } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { drawn, pdf } from '../support/sample-files.js';
import { launchChromium } from './chromium.js';
import { useBrowser } from './use-browser.js';

const [SHOP_PORT, PAGE_PORT] = [String(await freePort()), String(await freePort())];
const origin = `http://127.0.0.1:${PAGE_PORT}`;
const server = useBrowser({
  settings: { CONFIG_FILE: resolve('examples/support/agentcore.config.ts'), SHOP_PORT, ALLOWED_ORIGINS: origin },
});
const { admin: staff } = server;
const { model } = server.sandbox;
const cleanUps: (() => unknown)[] = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

test("the support example's pages: on useChat, and with the widget", async () => {
  const env = { SHOP_PORT, PAGE_PORT, AGENTCORE_URL: server.url, AGENTCORE_KEY: staff.token };
  const shop = new Child(process.execPath, ['--import', 'tsx', 'examples/support/serve.ts'], { env });
  // One with no routes of ours, so that it asks the server about CORS as any browser does.
  const browser = await launchChromium();
  cleanUps.push(
    () => shop.stop(),
    () => browser.close(),
  );
  await shop.until('the page to be served', () => shop.stdout.includes(origin), 90);

  const page = await browser.newPage();
  await page.goto(`${origin}/use-chat.html`);
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const shows = (text) => page.getByRole('log').getByText(text).waitFor();
  const send = ({ message }) =>
    page
      .getByLabel('Message', { exact: true })
      .fill(message)
      .then(() => press('Send'));
  const halting = (text, gate) => say(text, { pieceLength: 6, pause: { gate, after: 2 } });

  const rest = new Gate();
  await send(model.on('Hello.', halting('Good morning, how can I help?', rest)));
  await shows('Good morning');
  await page.reload();
  await shows('Good morning');
  rest.open();
  await shows('Good morning, how can I help?');
  expect(await page.locator('article').allTextContents()).toEqual(['Hello.', 'Good morning, how can I help?']);

  await send(model.on('A story.', halting('Once upon a time there was a kettle.', new Gate())));
  await shows('Once upon');
  await press('Stop');
  await shows('This reply was stopped.');

  const cancel = callTool('cancel_order', { order_id: 'A-1002' });
  await send(model.on('Cancel A-1002.', cancel, say('It is cancelled.'), cancel, say('That one is gone.')));
  await press('Yes');
  await shows('It is cancelled.');
  await press('Regenerate');
  await shows('That one is gone.');
  expect([shop.stdout.match(/cancelled A-1002/g)!.length, await page.getByText('It is cancelled.').count()]).toEqual([
    1, 0,
  ]);

  model.otherwise = ({ text }) => say(text.includes('Covers dents') ? 'Dents are covered.' : 'I see no file.');
  await page
    .getByLabel('Files')
    .setInputFiles({ name: 'warranty.pdf', mimeType: 'application/pdf', buffer: pdf([drawn('Covers dents')]) });
  await send({ message: 'Is it covered?' });
  await shows('Dents are covered.');

  model.otherwise = () => say('Your refund is through.');
  await send(
    model.on(
      'Refund $80 of A-1001.',
      callTool('refund_order', { order_id: 'A-1001', amount: 80 }),
      say('I have asked.'),
    ),
  );
  await shows('I have asked.');
  await shows('Refund order: Requested.');
  const [{ run_id, call_id }] = await staff.get('/approvals');
  await staff.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
  await shows('Your refund is through.');
  await shows('Refund order: Done');
  await shows('warranty.pdf');

  const told = ({ toolResults }) => say(`Booked ${toolResults.at(-1)}`);
  const pickDate = async (day) => {
    await page.getByLabel('Day').pressSequentially(`${day}${day}2099`);
    await press('Choose');
    await shows(`2099-${day}-${day}`);
  };
  await send(model.on('Collect it.', callTool('pick_date'), told));
  await pickDate('03');

  await page.goto(origin);
  await press('Open chat');
  await shows('Your refund is through.');
  await send(model.on('Another day.', callTool('pick_date'), told));
  await pickDate('04');
}, 240_000);
