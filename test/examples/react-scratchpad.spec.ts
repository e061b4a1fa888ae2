import { describe, expect, it } from '@jest/globals';
import { runExample } from './run-example.js';
import { textAction } from './scripted-model.js';

const SCRIPT = 'react-scratchpad.ts';
const ANSWER = 'Thought: I know.\nFinal Answer: Done.';

describe('the text format', () => {
  it('runs each action, prints it and adds its observation to the scratchpad', async () => {
    const { code, stdout, observations, requests } = await runExample(SCRIPT, [
      textAction('search', 'population of dubai'),
      '**Thought:** Now 15%.\n**Action:** `Calculator`\n**Action Input:** "0.15 * 3600000"',
      textAction('weather', 'Dubai'),
      textAction('time', 'Asia/Dubai'),
      'Thought: I know.\nFinal Answer: 540000.\nAction: take a hat.',
    ]);
    expect(code).toBe(0);
    expect(observations).toEqual([
      '[toy data] Dubai has a population of 3600000.',
      '540000',
      '[toy data] Dubai: 35°C, sunny.',
      expect.stringMatching(/\d\d:\d\d \(Asia\/Dubai\)$/),
    ]);
    expect(stdout).toContain(`${textAction('weather', 'Dubai')}\nObservation: `);
    expect(stdout).toMatch(/Thought: I know.\nFinal Answer: 540000.\nAction: take a hat.\n$/);
    expect(requests[0]).toMatchObject({ stop: ['\nObservation:'] });
    expect(requests[0]).not.toHaveProperty('tools');
    for (const observation of observations)
      expect(requests[4]?.messages[1]?.content).toContain(`Observation: ${observation}\n`);
  });

  it('turns unknown tools, malformed replies and tool errors into observations', async () => {
    const replies = [
      textAction('constructor', 'x'),
      'Hello!',
      '',
      'Action: search',
      'Final Answer:',
      textAction('weather', 'Atlantis'),
    ];
    const { code, observations } = await runExample(SCRIPT, [...replies, ANSWER]);
    expect(code).toBe(0);
    expect(observations).toEqual([
      'Error: unknown tool "constructor". Use one of: search, calculator, weather, time.',
      ...Array(4).fill(expect.stringContaining('malformed reply')),
      expect.stringContaining('the toy data covers only'),
    ]);
  });

  it('drops a result or an answer that the model invents after an action', async () => {
    const action = textAction('calculator', '2 + 2');
    const run = await runExample(SCRIPT, [
      `${action}\nObservation: five\nFinal Answer: five`,
      `${action}\nFinal Answer: five`,
      ANSWER,
    ]);
    expect(run.observations).toEqual(['4', '4']);
    expect(run.stdout + JSON.stringify(run.requests)).not.toContain('five');
  });

  it('shows each prompt as sent under --show-prompt', async () => {
    const { stdout, requests } = await runExample(SCRIPT, [textAction('time', ''), ANSWER], {
      args: ['--show-prompt'],
    });
    expect(requests).toHaveLength(2);
    for (const { messages } of requests) expect(stdout).toContain(messages.map(({ content }) => content).join('\n\n'));
  });
});

describe('ask_user', () => {
  const ask = textAction('ask_user', 'Which city?');

  it.each([
    ['stdin is not a terminal', {}],
    ['--no-interactive is given', { keys: [], args: ['--no-interactive'] }],
  ])('is neither offered nor run when %s', async (_case, options) => {
    const { observations, requests } = await runExample(SCRIPT, [ask, ANSWER], options);
    expect(requests[0]?.messages[0]?.content).not.toContain('ask_user');
    expect(observations).toEqual([expect.stringContaining('unknown tool "ask_user"')]);
  });

  it('observes Ctrl-D or an empty line as declining, and can still ask again', async () => {
    const run = await runExample(SCRIPT, [ask, ask, ask, ANSWER], { keys: ['\x04', '\r', 'Paris\r'] });
    expect(run.code).toBe(0);
    expect(run.requests[0]?.messages[0]?.content).toContain('ask_user');
    expect(run.observations).toEqual(['The user declined to answer.', 'The user declined to answer.', 'Paris']);
    expect(run.requests[3]?.messages[1]?.content).toMatch(/Observation: Paris\n$/);
  });

  it('stops on Ctrl-C', async () => {
    const run = await runExample(SCRIPT, [ask, ANSWER], { keys: ['\x03'] });
    expect(run).toMatchObject({ signal: 'SIGINT', observations: [] });
  });
});
