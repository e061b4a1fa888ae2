// The README's picture. With SCREENSHOTS set, it is saved as console.png.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { chatOf, detailOf, useBrowser } from './use-browser.js';

const tool = (url, more = {}) => ({ description: 'A tool.', url, parameters: { type: 'object' }, ...more });
const visit = useBrowser({
  config: (url) => ({
    httpTools: {
      find_order: tool(`${url}/order`),
      track_parcel: tool(`${url}/parcel`),
      refund_payment: tool(`${url}/refund`, { approval: true }),
    },
    agents: {
      support: {
        tools: ['find_order', 'track_parcel', 'refund_payment'],
        grounding: 'verified',
        thought: true,
        public: true,
        handoff: true,
      },
    },
  }),
});
const { model, outside } = visit.sandbox;

test('the console shows a mistyped id being refused, and the refund that follows', async () => {
  outside.on('POST /order', () => ({ body: 'A-1042: espresso grinder, paid 1,249.00 EUR with payment PAY-88213.' }));
  outside.on('POST /parcel', () => ({ body: 'The carrier reports a crushed box.' }));
  outside.on('POST /refund', () => ({ body: 'Refunded as RF-5520.' }));
  const order = { order: 'A-1042', grounding: 'user' };
  const refund = (payment_id, thought) =>
    callTool('refund_payment', {
      payment_id,
      amount: 1249,
      notify: 'mara@example.com',
      grounding: 'tool_result',
      thought,
    });
  const script = model.on(
    'Order A-1042 arrived broken. Please refund it, and confirm to mara@example.com.',
    callTools(
      toolCall('find_order', { ...order, thought: 'I need the payment and the amount.' }),
      toolCall('track_parcel', { ...order, thought: 'The carrier may have recorded damage.' }),
    ),
    refund('PAY-88231', 'The damage is confirmed.'),
    refund('PAY-88213', 'I mistyped the payment id.'),
    say(
      "I'm sorry about the grinder. Order A-1042 is refunded in full.\n\n|Refund|Payment|Amount|\n|-|-|-|\n|RF-5520|PAY-88213|1,249.00 EUR|",
    ),
  );
  const { admin } = visit;
  const customer = await visit.newEndUser('customer-17', { name: 'Mara' });
  const session = await customer.newSessionWith('support', { name: 'Refund for a broken grinder' });
  const runId = await customer.submit(session, script);
  await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
  await admin.ended(runId);

  const page = await visit.openAs(admin, `sessions/${session}`, {
    viewport: { width: 1400, height: 940 },
    deviceScaleFactor: 1.5,
  });
  await chatOf(page).getByRole('link', { name: 'Refused: no source' }).click();
  expect(await detailOf(page).getByTitle('No source').innerText()).toBe('PAY-88231');
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, 'console.png') });
});
