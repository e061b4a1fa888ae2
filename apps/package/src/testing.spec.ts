import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { callTool, say, testAgent, testWorkflow } from './testing.js';

const refund = {
  name: 'refund',
  description: 'Refund.',
  parameters: z.object({ amount: z.number() }),
  run: () => 'For real.',
};
const config: any = {
  codeTools: [{ ...refund, approval: ({ amount }) => amount > 50 }],
  httpTools: { ship: { description: 'Ship.', url: '${SHIP_URL}', callback: true } },
  models: { small: { model: 'a-small-one' } },
  clientTools: { pick: { description: 'Pick.' } },
  agents: {
    support: {
      tools: ['refund', 'ship', 'pick', 'calculator'],
      agents: ['clerk'],
      hooks: { result: ({ result }) => ({ result: `${result}!` }) },
    },
    clerk: { tools: ['refund'], grounding: 'verified' },
    typed: { outputSchema: z.object({ count: z.number().refine((count) => count > 0) }) },
    broken: { hooks: { message: () => JSON.parse('') } },
  },
};
const open = (agent, model, more = {}) => testAgent(config, agent, { model, env: {}, ...more });

test('a call waits for its decision, and its stand-in runs in its place', async () => {
  const chat = await open('support', [callTool('refund', { amount: 80 }), say('Refunded.')], {
    tools: { refund: () => 'ok' },
  });
  expect(await chat.send('Refund 80.')).toMatchObject({
    status: 'needs_approval',
    text: null,
    calls: [{ result: null }],
  });
  await expect(chat.send('Well?')).rejects.toThrow('decide()');
  const { status, text, calls, requests } = await chat.decide({ approved: true });
  expect([status, text, requests.length]).toEqual(['completed', 'Refunded.', 2]);
  expect(calls).toEqual([{ name: 'refund', arguments: { amount: 80 }, result: 'ok!', error: null }]);
  await expect(chat.decide({ approved: true })).rejects.toThrow('No call waits');
});

test('other tools run for real, a question is answered, and a tool that waits can be stood in for', async () => {
  const model = [
    callTool('ask_user', { question: 'Which?' }),
    callTool('calculator', { expression: '6 * 7' }),
    callTool('ship'),
    callTool('pick'),
    say('Done.'),
  ];
  const chat = await open('support', model, { tools: { ship: () => ({ sent: true }), pick: () => 'Friday' } });
  expect(await chat.send('Go.')).toMatchObject({ status: 'needs_input', text: 'Which?' });
  const { calls, requests } = await chat.send('That.');
  expect(calls.map(({ result }) => result)).toEqual(['42!', '{"sent":true}!', 'Friday!']);
  expect(requests[0]!.messages.at(-1)).toMatchObject({ role: 'tool', content: 'That.' });
});

test("a child has its own policies, and its parent's sources", async () => {
  const model = [
    callTool('agent__clerk', { message: 'Refund.' }),
    callTool('refund', { amount: 8000 }),
    say('Refunded.'),
    say('Done.'),
  ];
  const chat = await open('support', model);
  expect((await chat.send('Refund 8000.')).status).toBe('waiting');
  expect((await chat.decide({ approved: true })).calls).toMatchObject([{ name: 'agent__clerk', result: 'Refunded.!' }]);
});

test('an output that does not fit goes back to the model', async () => {
  const chat = await open('typed', [say({ count: 0 }), say({ count: 2 })]);
  expect((await chat.send('Count.')).output).toEqual({ count: 2 });
});

test("a function's error is the run's, and any other the test's", async () => {
  expect((await (await open('broken', [])).send('Hi.')).error).toMatchObject({
    code: 'hook_failed',
    cause: { name: 'SyntaxError' },
  });
  await expect((await open('support', [callTool('refund', { amount: 1 })])).send('Go.')).rejects.toThrow(
    'script has run out',
  );
  await expect(open('nobody', [])).rejects.toThrow('no agent nobody');
  await expect(open('support', [], { tools: { rfund: () => '' } })).rejects.toThrow('no tool rfund');
});

test('a script waits for a decision on its inner call', async () => {
  const scripted: any = { codeTools: config.codeTools, agents: { clerk: { tools: ['refund'], code: true } } };
  const code = 'return Promise.all([20, 80].map((amount) => tools.refund({ amount })))';
  const options = { model: [callTool('run_code', { code }), say('Done.')], env: {}, tools: { refund: () => 'ok' } };
  const chat = await testAgent(scripted, 'clerk', options);
  expect((await chat.send('Refund.')).status).toBe('needs_approval');
  expect((await chat.decide({ approved: true })).requests[1]!.messages.at(-1)!.content).toBe('["ok","ok"]');
});

test('a workflow runs its agents on the script, skips its sleeps, and waits for a decision', async () => {
  const run = async ({ name }, flow) => {
    const { text } = await flow.agent('draft', 'writer', { message: name });
    await flow.sleep('a day', 86_400);
    return flow.approval('review', { text });
  };
  const own: any = {
    workflows: [{ name: 'welcome', input: z.object({ name: z.string() }), run }],
    agents: { writer: {} },
  };
  const workflow = await testWorkflow(own, 'welcome', { model: [say('Hello.')], env: {} });
  await expect(workflow.start({})).rejects.toThrow('name');
  expect((await workflow.start({ name: 'Ann' })).status).toBe('needs_approval');
  expect((await workflow.decide({ approved: true })).output).toEqual({
    approved: true,
    reason: null,
    data: { text: 'Hello.' },
  });
});
