import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { agentcore } from '../support/command.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

jest.setTimeout(180_000);

const text = { type: 'string' };
const configOf = ({ outside }, desk = {}) => ({
  httpTools: {
    pay: {
      description: 'Pay.',
      url: `${outside.url}/pay`,
      parameters: { type: 'object', properties: { order: text, note: text, customer: text } },
      bind: { customer: 'end_user.id' },
    },
  },
  agents: { desk: { prompt: 'Old rules.', tools: ['pay'], public: true, ...desk } },
});
const server = useServer({ config: configOf });
const { model, outside, sandbox, user: staff } = server;
const replay = (...args) => agentcore(sandbox, ['replay', '--agent', 'desk', ...args]);
const pay = (order, note = 'now') => toolCall('pay', { order, note });

test('saved runs are put to the agent as it is now, with its checks, and no tool runs', async () => {
  outside.on('POST /pay', ({ body }) => ({ body: `Paid ${body.order}.` }));
  const customer = await server.newEndUser();
  const session = await customer.newSessionWith('desk');
  const before = {
    'Pay A-1111 and B-2222.': [pay('A-1111'), pay('B-2222')],
    'Pay the first again.': [pay('A-1111')],
    'Pay some other.': [pay('C-3333')],
    'Pay the second again.': [pay('B-2222')],
    'Pay it while no model answers.': [pay('B-2222')],
  };
  for (const [message, calls] of Object.entries(before))
    await staff.ended(await customer.submit(session, model.on(message, callTools(...calls), say('Paid.'))));
  expect(await replay('--save', 'cases.json')).toMatchObject({ code: 0, stdout: expect.stringContaining('5 cases') });

  sandbox.writeConfigFile(configOf(sandbox, { prompt: 'New rules.', grounding: 'verified' }));
  const reworded = model.on(
    'Pay A-1111 and B-2222.',
    callTools(pay('B-2222')),
    callTool('pay', { note: 'now', order: 'A-1111' }),
    say('Both paid.'),
  );
  const other = model.on('Pay the first again.', callTools(pay('A-1111', 'later')));
  model.on('Pay some other.', callTools(pay('C-3333')), say('Paid.'));
  model.on('Pay the second again.', callTools(pay('B-2222')), callTool('ask_user', { question: 'More?' }));
  model.on('Pay it while no model answers.', () => httpError(400));
  const requests = outside.requests.length;
  const { code, stdout } = await replay('--from', 'cases.json', '--json');

  expect([code, outside.requests.length]).toEqual([1, requests]);
  expect(JSON.parse(stdout)).toMatchObject({
    cases: 5,
    changed: 3,
    failed: 1,
    results: [
      { changed: false, before: 'Paid.', after: 'Both paid.' },
      { differences: [expect.stringMatching(/later.*no recorded result/)] },
      { differences: [expect.stringMatching(/^No longer/), expect.stringMatching(/C-3333.*ungrounded/)] },
      { differences: ['Ends as needs_input, and not as completed'] },
      { error: expect.stringContaining('400') },
    ],
  });
  expect(reworded.requests[2]!.toolResults).toEqual(['Paid B-2222.', 'Paid A-1111.']);
  expect(other.requests[0]!.text).toMatch(/New rules[^]*Pay A-1111 and B-2222/);
});

test('a file that is not one of cases is named', async () => {
  writeFileSync(join(sandbox.folder, 'wrong.json'), '\ufeff{"format": 1, "cases": [{}]}');
  expect(await replay('--from', 'wrong.json')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cases.0.run_id'),
  });
});
