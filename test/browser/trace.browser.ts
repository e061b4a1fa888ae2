import { expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { chatOf, detailOf, useBrowser } from './use-browser.js';

const visit = useBrowser({
  settings: { FALLBACK_MODELS: 'spare' },
  config: (url) => ({
    httpTools: { look_up: { description: 'Look up.', url: `${url}/look_up`, parameters: { type: 'object' } } },
  }),
});
const { model, outside } = visit.sandbox;

const valueLink = (page, name) => detailOf(page).locator('.arguments').getByRole('link', { name });
const marked = async (page, text) => {
  await detailOf(page).locator('pre mark').getByText(text, { exact: true }).waitFor();
  return detailOf(page).locator('pre:has(mark)').innerText();
};

test('a receipt leads to the message, the result or the memory that a value came from', async () => {
  const { user } = visit;
  outside.on('POST /look_up', () => ({ body: 'Order A-1001 came to 3,787,000.' }));
  await user.expect(201, 'post', '/memory', { content: 'The discount card is CARD-77.' });
  const session = await user.newSession(['look_up']);
  await user.run(session, model.on('Find A-1001.', callTool('look_up', { order: 'A-1001' }), say('Found.')));
  const args = { 'a/b': [{ total: 3787000 }], note: 'For A-1001, with CARD-77 and coupon XY-9' };
  await user.run(session, model.on('Use my discount card and coupon XY-9.', callTool('look_up', args), say('Done.')));
  const page = await visit.open(`sessions/${session}`);

  await valueLink(page, '3787000').click();
  expect(await marked(page, '3,787,000')).toBe('Order A-1001 came to 3,787,000.');
  await page.reload();
  await marked(page, '3,787,000');
  await page.goBack();
  await valueLink(page, 'XY-9').click();
  expect(await marked(page, 'XY-9')).toBe('Use my discount card and coupon XY-9.');
  expect(await chatOf(page).locator('mark').allInnerTexts()).toEqual(['XY-9']);
  await page.goBack();
  await valueLink(page, 'CARD-77').click();
  await page.getByRole('list', { name: 'Memories' }).locator('mark').getByText('CARD-77').waitFor();
});

test('a value with no source stands out, and so does the call that is refused for it', async () => {
  const session = await visit.user.newSession(['look_up'], { grounding: 'verified' });
  await visit.user.run(session, model.on('Find it.', callTool('look_up', { order: 'Z-9999' }), say('I lack its id.')));
  const page = await visit.open(`sessions/${session}`);
  await chatOf(page).getByRole('link', { name: 'Refused: no source' }).click();
  expect(await detailOf(page).getByTitle('No source').innerText()).toBe('Z-9999');
  expect(await page.getByRole('list', { name: 'Receipts' }).innerText()).toMatch(/Z-9999\s+No source/);
});

test('parallel calls are side by side while they run', async () => {
  const gate = new Gate();
  outside.on('POST /look_up', () => gate.pass().then(() => ({ body: 'Here.' })));
  const session = await visit.user.newSession(['look_up']);
  await visit.user.submit(session, model.on('Go.', callTools(toolCall('look_up'), toolCall('look_up')), say('Done.')));
  await gate.reached(2);
  const page = await visit.open(`sessions/${session}`);
  const bars = page.getByRole('option', { name: 'look_up' }).locator('.live');
  await bars.nth(1).waitFor();
  const [a, b] = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().toJSON()));
  expect(Math.max(a.left, b.left)).toBeLessThan(Math.min(a.right, b.right));
  gate.open();
  await detailOf(page).getByText('Here.').waitFor();
});

test('a run of 1,000 steps draws few rows, and the keyboard reaches all of them', async () => {
  const session = await visit.user.newSession(['calculator']);
  const sums = (round) =>
    Array.from({ length: 25 }, (_, n) => toolCall('calculator', { expression: `${round} * ${n}` }));
  const rounds = Array.from({ length: 20 }, (_, round) => callTools(...sums(round)));
  const { steps } = await visit.user.run(session, model.on('Go.', ...rounds, say('All done.')));
  expect(steps.length).toBeGreaterThan(1000);
  const page = await visit.open(`sessions/${session}`);
  await detailOf(page).getByText('19 * 24').waitFor();
  expect(await page.locator('main *').count()).toBeLessThan(1000);

  const selected = page.getByRole('option', { selected: true });
  for (const [key, row, text] of [
    ['Home', 'Message', 'Go.'],
    ['ArrowDown', 'Model', 'scripted-chat'],
    ['End', 'Completed', 'All done.'],
  ] as const) {
    await page.getByRole('listbox').press(key);
    await selected.getByText(row).waitFor();
    await detailOf(page).getByText(text).waitFor();
  }
});

test('a fallback model and a cut answer show in the trace', async () => {
  const session = await visit.user.newSession();
  const reply = ({ body }) => (body.model === 'spare' ? say('As I was say', { isTruncated: true }) : httpError(500));
  await visit.user.run(session, model.on('Go.', reply));
  const page = await visit.open(`sessions/${session}`);
  await page.getByRole('option', { name: /Model fell back to spare · attempt \d · cut off/ }).waitFor();
  await page.getByRole('option', { name: 'Completed cut off' }).waitFor();
});

test("an answer's values have receipts, which lead into formatted JSON whatever its escapes", async () => {
  outside.on('POST /look_up', () => ({ body: '{"id":12345678901234567890,"invoice":{"ref":"INV\\u002d482177"}}' }));
  const session = await visit.user.newSession(['look_up']);
  await visit.user.run(session, model.on('Find it.', callTool('look_up'), say('It is **INV-482177**, or `ZZ-9911`.')));
  const page = await visit.open(`sessions/${session}`);
  expect(await chatOf(page).locator('code').getByTitle('No source').innerText()).toBe('ZZ-9911');
  await chatOf(page).getByRole('link', { name: 'INV-482177' }).click();
  expect(await marked(page, 'INV-482177')).toBe(
    '{\n  "id": 12345678901234567890,\n  "invoice": {\n    "ref": "INV-482177"\n  }\n}',
  );
});
