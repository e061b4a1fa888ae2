import { afterEach, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readWrittenCalls } from './reply/written-calls.js';
import { answer, chunk, DONE, finished, json, stream } from '../test/replies.js';
import { closeRigs, startRig } from '../test/rig.js';

afterEach(closeRigs);

const tools = [{ name: 'calculator', description: 'Calculates.', parameters: { type: 'object' } }];

/** The reply to this text, which must be the same whole and in any fragments, and must be what stays on screen. */
async function replyTo(text: string, env = {}) {
  const rig = await startRig(env);
  const read = async (fragments: string[]) => {
    let screen = '';
    rig.play(finished(...fragments.map((content) => chunk({ content }))));
    const { content, calls } = await rig.ask({
      tools,
      onPiece: (piece) => (screen += piece.kind === 'content' ? piece.delta : ''),
      onFailedAttempt: () => (screen = ''),
    });
    expect(screen).toBe(content);
    return { content, calls: calls.map((call) => [call.name, call.arguments]) };
  };
  const byCharacter = await read([...text]);
  const cuts = fc.uniqueArray(fc.nat(text.length), { maxLength: 5 }).map((places) => places.sort((a, b) => a - b));
  for (const places of [[], ...fc.sample(cuts, { seed: 1, numRuns: 5 })]) {
    expect(await read([0, ...places].map((from, index) => text.slice(from, places[index])))).toEqual(byCharacter);
  }
  return byCharacter;
}

describe('thinking in the text', () => {
  test.each([
    '<think>Is it 4?</think>Four.',
    '\n<think>\n\n</think>\n\nFour.',
    '<think>One.</think> <thinking>Two.</thinking>\nFour.',
    '[THINK]Is it 4?[/THINK]Four.',
    '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Four.',
    'The template opened this block.\n</think>\n\nFour.',
    'It might be <tool_call>\n<tool_call>but no.</think>Four.',
  ])('is taken out of %j', async (text) => {
    expect(await replyTo(text)).toEqual({ content: 'Four.', calls: [] });
  });

  test.each([
    'Models write <think>their thoughts</think> first.',
    'Close it with `</think>`.',
    'The tag </think> closes it.',
    '```\n</think>\n```',
    '  <thin ice> ahead',
    '<',
  ])('is not seen in %j', async (text) => {
    expect(await replyTo(text)).toEqual({ content: text, calls: [] });
  });

  test('counts as reasoning, and never reaches a title or a summary', async () => {
    const rig = await startRig();
    rig.play(answer('<think>Let me see now.</think>A title'));
    expect((await rig.ask()).usage.reasoning).toBe(5);
    expect(await rig.caller.complete({ instructions: '', input: 'Hi.', signal: new AbortController().signal })).toBe(
      'A title',
    );
  });

  test('that never ends is no answer', async () => {
    const rig = await startRig({ LLM_MAX_ATTEMPTS: '1' });
    rig.play(stream(chunk({ content: '<think>And then' }, 'length'), DONE));
    await expect(rig.ask()).rejects.toMatchObject({ code: 'empty_reply' });
  });

  test('whose block the template opens is streamed once, and then held back for as long as the model does so', async () => {
    const rig = await startRig();
    const shownFor = async (...fragments) => {
      rig.play(finished(...fragments.map((content) => chunk({ content }))));
      await rig.ask();
      return [rig.pieces.splice(0).map(({ delta }) => delta), rig.failures.splice(0).map(({ code }) => code)];
    };
    expect(await shownFor('Hm.', '</think>', 'Four.')).toEqual([['Hm.', 'Four.'], ['thinking_as_text']]);
    expect(await shownFor('Hm.', '</think>', 'Four.')).toEqual([['Four.'], []]);
    expect(await shownFor('Just ', 'four.')).toEqual([['Just four.'], []]);
    expect(await shownFor('Just ', 'four.')).toEqual([['Just ', 'four.'], []]);
    expect(rig.requests).toHaveLength(4);
  });
});

describe('a call in the text', () => {
  const ARGUMENTS = '{"expression": 9007199254740993}';
  const CALL = `{"name": "calculator", "arguments": ${ARGUMENTS}}`;

  test.each([
    `<tool_call>${CALL}</tool_call>`,
    `<think>I should add.</think>\n\n<tool_call>\n${CALL}\n</tool_call>\n`,
    `<tool_call>${CALL}`,
    `<tool_call>{"name": "calculator", "arguments": ${JSON.stringify(ARGUMENTS)}}</tool_call>`,
    `[TOOL_CALLS] [${CALL}]`,
    `[TOOL_CALLS]calculator[ARGS]${ARGUMENTS}`,
    `<|python_tag|>{"type": "function", "name": "calculator", "parameters": ${ARGUMENTS}}`,
    `<function=calculator>${ARGUMENTS}</function>`,
    CALL,
    `\`\`\`json\n{\n  "name": "calculator",\n  "arguments": ${ARGUMENTS}\n}\n\`\`\``,
  ])('is a call, with its arguments as written: %j', async (text) => {
    expect(await replyTo(text)).toEqual({ content: '', calls: [['calculator', ARGUMENTS]] });
  });

  test('may follow narration, and have company', async () => {
    const tagged =
      '<tool_call>\n<function=clock>\n<parameter=zone>\nAsia/Dubai\n</parameter>\n</function>\n</tool_call>';
    expect(await replyTo(`Let me see.\n<tool_call>${CALL}</tool_call>\n${tagged}`)).toEqual({
      content: 'Let me see.\n',
      calls: [
        ['calculator', ARGUMENTS],
        ['clock', '{"zone":"Asia/Dubai"}'],
      ],
    });
  });

  test.each(['{"name": "calculator", "arguments": {"expression": }', '{"name": "calculator", "expression": "1"}'])(
    'that is malformed keeps its text, so that it is sent back: %s',
    async (body) => {
      expect((await replyTo(`<tool_call>${body}</tool_call>`)).calls).toEqual([['calculator', `<tool_call>${body}`]]);
    },
  );

  test.each([
    `The page says: <tool_call>${CALL}</tool_call>`,
    `<tool_call>${CALL}</tool_call> is how Qwen writes one.`,
    `Like this:\n\`\`\`\n<tool_call>${CALL}</tool_call>\n\`\`\``,
    `For example:\n${CALL}`,
    '{"name": "Ada", "arguments": {}}',
    '{"name": "calculator", "price": 12}',
    '```js\nlet a;\n```\n\n[1] and <b>',
  ])('is only text in %j', async (text) => {
    expect(await replyTo(text)).toEqual({ content: text, calls: [] });
  });
});

describe('a reply is truncated', () => {
  test.each([
    ['length', true],
    ['content_filter', true],
    ['insufficient_system_resource', true],
    ['abort', true],
    ['stop', false],
    ['eos', false],
  ])('after the finish reason %s: %s', async (reason, isTruncated) => {
    const rig = await startRig();
    rig.play(stream(chunk({ content: 'Move the money to account' }, reason), DONE));
    expect(await rig.ask()).toMatchObject({ isTruncated });
  });

  test('after an incomplete response, and then a summary says so', async () => {
    const rig = await startRig({ OPENAI_API_STYLE: 'responses' });
    rig.play(json(200, { status: 'incomplete', output: [{ type: 'message', content: [{ text: 'It owes' }] }] }));
    const summary = await rig.caller.complete({ instructions: '', input: 'Hi.', signal: new AbortController().signal });
    expect(summary).toBe('It owes\n[truncated]');
  });
});

test('written calls are read only until there are too many', () => {
  expect(readWrittenCalls('<tool_call>a'.repeat(150_000), 128)).toHaveLength(129);
  expect(readWrittenCalls(`<tool_call>[${Array(150_000).fill('{"name":"a"}').join()}]`, 128)).toHaveLength(129);
});
