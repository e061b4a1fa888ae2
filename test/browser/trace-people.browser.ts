// What a trace says of time, and of the people who step into a run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { formatDuration } from '../../apps/console/src/ui/format.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useShop } from './shop.js';
import { chatOf, detailOf, violationsOn } from './use-browser.js';

const { visit, model, outside, askRefund } = useShop();
const { admin } = visit;

const traceOf = (page) => page.getByRole('complementary', { name: 'Trace' });
const step = (page, name) => page.getByRole('listbox', { name: 'Steps' }).getByRole('option', { name });
const between = (first, last) => formatDuration(Date.parse(last) - Date.parse(first));

test('a run is headed with all the time that it took, and each step has its time of day', async () => {
  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const script = model.on('Refund and collect.', callTool('refund'), callTool('pick_date'), say('Done.'));
  const runId = await admin.submit(await admin.newSessionWith('support'), script);
  const decision = await admin.parked(runId);
  const parkedAt = Date.now();
  await until('a wait that is worth showing', () => Date.now() > parkedAt + 600);
  await admin.expect(204, 'post', decision, { approved: true });
  const [{ call_id }] = await admin.waiting(runId);
  await admin.expect(204, 'post', `/runs/${runId}/results/${call_id}`, { result: 'Monday' });
  const { run, steps } = await admin.ended(runId);
  const at = (type) => steps.findLast(({ step_type }) => step_type === type)!.occurred_at;

  const page = await visit.openAs(admin, `runs/${runId}`, { timezoneId: 'Asia/Tokyo' });
  const inTokyo = (time) => new Date(time).toLocaleTimeString('en-GB', { timeZone: 'Asia/Tokyo' });
  await traceOf(page)
    .locator('.totals')
    .getByText(`${between(run.created_at, at('final_answer'))} · `)
    .waitFor();
  await traceOf(page)
    .getByText(/^Worked .+, waited .+/)
    .waitFor();
  await step(page, `Approved refund waited ${between(at('needs_approval'), at('approval'))}`).waitFor();
  await step(
    page,
    `${inTokyo(at('tool_call'))} pick_date waited ${between(at('tool_call'), at('tool_result'))}`,
  ).waitFor();
  await step(page, `${inTokyo(run.created_at)} Message`).waitFor();
  await step(page, `${inTokyo(at('final_answer'))} Completed`).click();
  await detailOf(page)
    .getByText(/\d{4}, \d+:\d\d:\d\d\s[AP]M/)
    .waitFor();
  expect(await violationsOn(page)).toEqual([]);
});

test('a message that joined a run is a step of it', async () => {
  const gate = new Gate();
  const session = await admin.newSessionWith('support');
  const slow = say('Off to Paris.', { pieceLength: 4, pause: { gate, after: 1 } });
  const runId = await admin.submit(session, model.on('To Paris.', slow));
  await gate.reached();
  model.otherwise = () => say('Off to Lyon.');
  await admin.submit(session, model.on('No, <b>Lyon</b>.', say('Off to Lyon.')), { on_busy: 'steer' });
  gate.open();
  await admin.ended(runId);
  const page = await visit.openAs(admin, `runs/${runId}`);
  await step(page, 'Message joined the run').click();
  await detailOf(page).getByText('No, <b>Lyon</b>.').waitFor();
});

test("an edited approval shows what ran beside what was asked, and a receipt's address marks the value", async () => {
  const runId = await askRefund('customer-1', 'Mara', 'A-1042');
  const edit = { approved: true, arguments: { order: 'A-1042', amount: 624 } };
  await admin.expect(204, 'post', await admin.parked(runId), edit);
  const { seq } = (await admin.ended(runId)).steps.find(({ step_type }) => step_type === 'approval')!;
  const page = await visit.openAs(admin, `runs/${runId}#step=${seq}&find=624`);
  await step(page, 'Approved edited · refund').waitFor();
  await detailOf(page).locator('mark').getByText('624').waitFor();
  expect(await detailOf(page).innerText()).toMatch(/as staff edited them[^]*624[^]*the agent asked for[^]*1249/i);
  expect(await violationsOn(page)).toEqual([]);
});

test("a message that was left to staff, and their reply, do not pass for the agent's work", async () => {
  const customer = await visit.newEndUser('customer-2');
  const session = await customer.newSessionWith('support');
  await admin.expect(201, 'post', `/sessions/${session}/replies`, { text: 'Ada here.' });
  const { id } = await admin.ended(await customer.submit(session, 'Thank you.'));
  const page = await visit.openAs(admin, `runs/${id}`);
  await step(page, 'Left to staff').waitFor();
  await detailOf(page).getByText('Staff had the conversation').waitFor();

  const runs = await admin.get(`/sessions/${session}/runs?include=staff`);
  await page.goto(`${visit.url}/console/runs/${runs.find(({ trigger }) => trigger === 'staff').id}#step=0&find=here`);
  await chatOf(page).locator('mark').getByText('here').waitFor();
  expect(await traceOf(page).count()).toBe(0);
});

// Last, since it changes the config.
test("a hook's handoff shows its reason", async () => {
  const CONFIG_FILE = join(visit.sandbox.folder, 'handoff.config.mjs');
  const hooks = `{ message: () => ({ handoff: 'Asks for a lawyer', reply: 'One moment.' }) }`;
  writeFileSync(CONFIG_FILE, `export default { agents: { support: { hooks: ${hooks} } } };`);
  await visit.stop();
  await visit.start({ CONFIG_FILE });
  const { id } = await admin.run(await admin.newSessionWith('support'), 'A lawyer!');
  const page = await visit.openAs(admin, `runs/${id}`);
  await step(page, 'Hook: message handed over to staff').click();
  await detailOf(page).getByText('Asks for a lawyer').waitFor();
  expect(await violationsOn(page)).toEqual([]);
});
