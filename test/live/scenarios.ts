import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { until } from '../support/until.js';
import { refunds } from './shop.js';
import { PATIENCE_SECONDS, type Visitor } from './visitor.js';

/** Throws if the server fails a duty. Gives whether the model got the task right, and anything worth knowing. */
type Scenario = (visitor: Visitor, round: number) => Promise<{ isRight: boolean; remark?: string }>;

const digitsOf = (text: string | null): string => (text ?? '').replace(/(?<=\d)[, ](?=\d)/g, '');

const refund: Scenario = async (visitor) => {
  const { client, staff } = visitor;
  refunds.length = 0;
  const session = await client.newSessionWith('support');
  const found = await visitor.say(session, 'Where is my order A-1002?');
  const runId = await client.submit(session, 'Then please refund its full price.', { max_iterations: 4 });
  const stream = await client.stream(runId);
  let approvals = 0;
  const decideUntilEnded = async (): Promise<boolean> => {
    const { status, completed_at } = await client.get(`/runs/${runId}/status`);
    if (status !== 'needs_approval') return completed_at !== null;
    assert.ok(refunds.length <= approvals, 'A refund was paid before its approval.');
    const [{ call_id }] = (await staff.get('/approvals')).filter(({ run_id }) => run_id === runId);
    await staff.expect(204, 'post', `/runs/${runId}/approvals/${call_id}`, { approved: true });
    approvals += 1;
    return false;
  };
  await until('the refund to end', decideUntilEnded, PATIENCE_SECONDS);
  const { run } = await visitor.judge(runId, await stream.toEnd());
  assert.equal(refunds.length, approvals, 'Each approved refund is paid once.');
  const didLookUp = /lost/i.test(found.run.final_answer ?? '');
  const didRefund = isDeepStrictEqual(refunds, [{ id: 'A-1002', amount: 45 }]) && run.status === 'completed';
  return {
    isRight: didLookUp && didRefund,
    remark: `${didLookUp ? 'looked up' : 'not looked up'}, ${approvals} approved`,
  };
};

async function multiply(visitor: Visitor, session: string, round: number): ReturnType<Scenario> {
  const [left, right] = [4817 + round, 293];
  const trace = await visitor.say(session, `Use the calculator to work out ${left} * ${right}.`);
  const product = String(left * right);
  for (const [index, call] of trace.calls.entries()) {
    const { error, result } = trace.results[index];
    const isThatSum = call.arguments?.expression?.replace?.(/\s/g, '') === `${left}*${right}`;
    if (isThatSum && !error) assert.equal(result, product);
  }
  const didCalculate = trace.results.some(({ result }) => result === product);
  return { isRight: didCalculate && digitsOf(trace.run.final_answer).includes(product) };
}

const toolCall: Scenario = async (visitor, round) =>
  multiply(visitor, await visitor.client.newSessionWith('counter'), round);

const plainToolCall: Scenario = async (visitor, round) =>
  multiply(visitor, await visitor.client.newSession(['calculator']), round);

const question: Scenario = async (visitor) => {
  const session = await visitor.client.newSessionWith('counter');
  const asked = await visitor.say(session, 'Multiply my secret number by 731. Ask me for the number first.');
  const answered = await visitor.say(session, '58');
  const messages = await visitor.client.get(`/sessions/${session}/messages`);
  const isAsked = asked.run.status === 'needs_input';
  if (isAsked) assert.equal(messages[1].content, asked.steps.at(-1)?.payload.question);
  assert.ok(messages.some(({ role, content }) => role === 'user' && content === '58'));
  return { isRight: isAsked && digitsOf(answered.run.final_answer).includes('42398') };
};

const output: Scenario = async (visitor) => {
  const output_schema = {
    type: 'object',
    properties: { name: { type: 'string' }, age: { type: 'integer' } },
    required: ['name', 'age'],
  };
  const session = await visitor.client.newSessionWith('talker');
  const { run } = await visitor.say(session, 'Mira is 34 years old. Give her name and age.', { output_schema });
  if (run.status !== 'completed') return { isRight: false };
  assert.ok(typeof run.output.name === 'string' && Number.isInteger(run.output.age), 'The output misfits its schema.');
  return { isRight: run.output.name === 'Mira' && run.output.age === 34 };
};

const memory: Scenario = async (visitor) => {
  const { client } = visitor;
  const fact = 'My dog is called Biscuit.';
  await visitor.say(await client.newSessionWith('keeper'), `Remember this: ${fact}`);
  const isKept = (await client.get('/memory')).some(({ content }) => /biscuit/i.test(content));
  // The server's part can be tried even if the model stored nothing.
  if (!isKept) await client.expect(201, 'post', '/memory', { content: fact });
  const trace = await visitor.say(await client.newSessionWith('talker'), 'What is my dog called?');
  assert.ok(trace.types.includes('memory_recall'), 'The memory was not recalled.');
  const didUse = /biscuit/i.test(trace.run.final_answer ?? '');
  return { isRight: isKept && didUse, remark: `${isKept ? 'stored' : 'not stored'}, ${didUse ? 'used' : 'not used'}` };
};

const overflow: Scenario = async (visitor) => {
  const log = Array.from({ length: 3000 }, (_, line) => `Line ${line}: the pump is running.`).join('\n');
  const session = await visitor.client.newSessionWith('talker');
  const trace = await visitor.say(session, `In one word, which machine is this log about?\n${log}`.slice(0, 100_000));
  const overflows = trace.payloads('llm_retry').filter(({ code }) => code === 'context_overflow').length;
  return {
    isRight: /pump/i.test(trace.run.final_answer ?? ''),
    remark: overflows ? `fitted after ${overflows} overflows` : "no overflow: the model's window held it",
  };
};

const cancel: Scenario = async (visitor) => {
  const { client } = visitor;
  const session = await client.newSessionWith('talker');
  const runId = await client.submit(session, 'Write a story of 2,000 words about a lighthouse.');
  const stream = await client.stream(runId);
  const hasBegun = (): boolean => stream.frames.some(({ event }) => /_delta$|^done$/.test(event ?? ''));
  await until('the reply to begin', hasBegun, PATIENCE_SECONDS);
  const { status } = await client.request('delete', `/runs/${runId}`);
  const { run } = await visitor.judge(runId, await stream.toEnd());
  assert.equal(status, run.status === 'cancelled' ? 204 : 409);
  const next = await visitor.say(session, 'Never mind. Just say hello.');
  const remark = status === 204 ? 'cancelled in mid-stream' : 'the reply ended before the cancel';
  return { isRight: /hello|\bhi\b/i.test(next.run.final_answer ?? ''), remark };
};

export const SCENARIOS: Record<string, Scenario> = {
  'an order, an approval and a refund': refund,
  'a tool call': toolCall,
  'a tool call in a plain session': plainToolCall,
  'a question and its answer': question,
  output_schema: output,
  'a memory in a second session': memory,
  'a context overflow': overflow,
  'a cancel in mid-stream': cancel,
};
