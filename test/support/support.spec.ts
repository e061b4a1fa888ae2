import { describe, expect, it } from '@jest/globals';
import OpenAI from 'openai';
import { Child } from './child.js';
import { say, toolCall } from './model/index.js';
import { Postgres, query, STORES_BIN } from './stores/index.js';
import { assertSound, Trace } from './trace.js';
import { useSandbox } from './use-sandbox.js';

const { model } = useSandbox();
const client = () => new OpenAI({ baseURL: model.baseUrl, apiKey: 'none', maxRetries: 0 });

describe('the scripted model', () => {
  const call = toolCall('calculator', { expression: '1 + 1' });
  const user = { role: 'user', content: 'Go.' } as const;
  const asks = (name = 'calculator', text = '{}') => ({
    role: 'assistant',
    tool_calls: [{ id: 'a', type: 'function', function: { name, arguments: text } }],
  });
  const result = { role: 'tool', tool_call_id: 'a', content: '2' };

  it("streams what the SDK's own assemblers accept, in both styles", async () => {
    model.on('Go.', () => say('Let me add that up.', { calls: [call] }));
    const chat = await client()
      .chat.completions.stream({ model: 'm', messages: [user] })
      .finalMessage();
    expect(chat).toMatchObject({ content: 'Let me add that up.', tool_calls: [{ function: call }] });
    const response = await client()
      .responses.stream({ model: 'm', input: [user] })
      .finalResponse();
    expect(response.output).toMatchObject([{ content: [{ text: 'Let me add that up.' }] }, call]);
  });

  it.each([
    ['has no result', [user, asks()]],
    ['before its result', [user, asks(), user]],
    ['answers no open call', [user, asks(), result, result]],
    ['used twice', [user, asks(), result, asks(), result]],
    ['is illegal', [user, asks('two words'), result]],
    ['not a JSON object', [user, asks('calculator', '{'), result]],
  ])('refuses a history with "%s"', async (objection, messages) => {
    await expect(client().chat.completions.create({ model: 'm', messages: messages as never })).rejects.toThrow(
      objection,
    );
    expect(model.problems.splice(0)).toHaveLength(1);
  });
});

describe('assertSound', () => {
  const occurred_at = new Date().toISOString();
  const traceOf = (types: string[], firstSeq = 1) =>
    new Trace(
      {
        status: 'cancelled',
        step_count: types.length,
        tokens_used: 0,
        reasoning_tokens: 0,
        error: null,
        created_at: occurred_at,
        completed_at: occurred_at,
      },
      types.map((step_type, index) => ({
        seq: firstSeq + index,
        step_type,
        payload: { call_id: 'a', name: 'n', outcome: 'done' },
        occurred_at,
      })),
    );

  it.each([
    ['without gaps', traceOf(['run_cancelled'], 2)],
    ['exactly one ending', traceOf(['final_answer', 'run_cancelled'])],
    ['the status names', traceOf(['final_answer'])],
    ['every call has a result', traceOf(['tool_call', 'run_cancelled'])],
    ['one open call', traceOf(['tool_call', 'tool_result', 'tool_result', 'run_cancelled'])],
  ])('holds the rule "%s"', (rule, trace) => expect(() => assertSound(trace)).toThrow(rule));
});

describe('a child process', () => {
  it('takes its own children with it', async () => {
    const child = new Child('sh', ['-c', 'sleep 100 & echo started; wait']);
    await child.until('it to start', () => child.stdout);
    // Its end is seen only once the grandchild has let go of the output too.
    expect(await child.stop('SIGKILL', 10)).toEqual({ code: null, signal: 'SIGKILL' });
  });
});

(STORES_BIN ? describe : describe.skip)('a throwaway PostgreSQL', () => {
  it('keeps its address and rows over a crash', async () => {
    const postgres = new Postgres();
    try {
      const { url } = await postgres.start();
      await query(url, 'CREATE TABLE kept AS SELECT 1 AS one');
      await postgres.crash();
      await postgres.start();
      expect(await query(url, 'TABLE kept')).toEqual([{ one: 1 }]);
    } finally {
      await postgres.remove();
    }
  });
});
