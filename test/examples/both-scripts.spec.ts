import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { API_KEY, runExample } from './run-example.js';
import { textAction, toolCall } from './scripted-model.js';

describe.each([
  {
    script: 'react-scratchpad.ts',
    answer: 'Final Answer: Done.',
    calculate: (sum: string) => textAction('calculator', sum),
  },
  {
    script: 'react-tool-calling.ts',
    answer: 'Done.',
    calculate: (expression: string) => ({ tool_calls: [toolCall('a', 'calculator', { thought: 'Sum.', expression })] }),
  },
])('$script', ({ script, answer, calculate }) => {
  const results = async (sums: string[]) =>
    (await runExample(script, [...sums.map((sum) => calculate(sum)), answer], { args: ['--max-steps', '100'] }))
      .observations;

  it('asks gpt-4o-mini about Dubai by default', async () => {
    const { code, requests } = await runExample(script, [answer]);
    expect(code).toBe(0);
    expect(requests[0]?.model).toBe('gpt-4o-mini');
    expect(requests[0]?.messages[1]?.content).toMatch(/15% of Dubai's population.*weather/);
  });

  it('takes -q and --model, and reads .env after the environment', async () => {
    const { requests } = await runExample(script, [answer], {
      args: ['-q', 'Why?', '--model', 'other'],
      env: { OPENAI_API_KEY: undefined },
      dotenv: (url) => `OPENAI_API_KEY=from-file\nOPENAI_BASE_URL=${url}/overridden\n`,
    });
    expect(requests).toMatchObject([{ model: 'other', authorization: 'Bearer from-file' }]);
    expect(requests[0]?.messages[1]?.content).toContain('Why?');
  });

  it('prints help without a key', async () => {
    const run = await runExample(script, [], { args: ['--help'], env: { OPENAI_API_KEY: undefined } });
    expect(run).toMatchObject({ code: 0, requests: [], stdout: expect.stringContaining(`Usage: npx tsx ${script}`) });
  });

  it.each([
    ['a missing key', { env: { OPENAI_API_KEY: '' } }, 'OPENAI_API_KEY is not set'],
    ['a bad address', { env: { OPENAI_BASE_URL: 'not a url' } }, 'OPENAI_BASE_URL must be'],
    ['an unreachable server', { modelDown: true }, 'Cannot reach http://127.0.0.1:'],
    ['an unknown flag', { args: ['--nope'] }, "'--nope'"],
    ['a flag without its value', { args: ['-q', '--help'] }, "'-q'"],
    ['an empty question', { args: ['-q', ' '] }, '--question must not be empty'],
    ['a bad step limit', { args: ['--max-steps', '0'] }, 'from 1 to 100'],
  ])('reports %s in one line', async (_case, options, cause) => {
    const run = await runExample(script, [], options);
    expect(run).toMatchObject({ code: 1, requests: [], stderr: expect.stringMatching(/^Error: .*\n$/) });
    expect(run.stderr).toContain(cause);
  });

  it.each([
    [401, { error: { message: `Bad key\n${API_KEY}` } }, /^Error: .*401 Bad key \[key\]\n$/],
    [200, { hello: 'world' }, /^Error: .*did not send a chat completion.*\n$/],
  ])('reports a useless %i response in one line, without the key', async (status, body, line) => {
    expect(await runExample(script, [{ status, body }])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(line),
    });
  });

  it('stops a model that never answers after ten steps', async () => {
    const { code, stderr, requests } = await runExample(script, Array(11).fill(calculate('1 + 1')));
    expect(code).toBe(1);
    expect(stderr).toContain('--max-steps 10');
    expect(requests).toHaveLength(10);
  });

  it('calculates with the usual precedence', async () => {
    const sums = {
      '15% * 3,600,000': '540000',
      '0.1 + .2': '0.3',
      '-2^2': '-4',
      '2^3**2': '512',
      '8/2/2-1-1': '0',
      '(1+2)*1e3': '3000',
    };
    expect(await results(Object.keys(sums))).toEqual(Object.values(sums));
  });

  it('agrees with JavaScript on generated sums', async () => {
    const whole = fc.integer({ min: -999, max: 999 });
    const cases = fc.sample(fc.tuple(whole, whole, whole, whole), { seed: 1, numRuns: 30 });
    expect(await results(cases.map(([a, b, c, d]) => `${a} - ${b} * (${c} + ${d}) - ${a}`))).toEqual(
      cases.map(([a, b, c, d]) => String(a - b * (c + d) - a)),
    );
  });

  it('refuses code, broken sums and results that are not finite', async () => {
    const sums = [
      'process.exit(7)',
      'Math.PI',
      '1; 2',
      '0x10',
      '1,5',
      '(1',
      '',
      '1/0',
      '9^9^9',
      `${'1+'.repeat(250)}1`,
    ];
    expect(await results(sums)).toEqual(sums.map(() => expect.stringMatching(/^Error: /)));
  });
});
