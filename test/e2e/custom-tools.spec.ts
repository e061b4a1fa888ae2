import { beforeEach, describe, expect, it } from '@jest/globals';
import { Injectable, Module } from '@nestjs/common';
import { z } from 'zod';
import { Tool } from '#tools';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { MODEL_KEY } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

let gate: Gate;
let started: { args: Json; context: Json }[];
beforeEach(() => {
  gate = new Gate();
  started = [];
});

/** Ignores its signal, as a careless tool would. */
async function held(args, context) {
  started.push({ args, context });
  await gate.pass();
  return `held ${args.label}`;
}

@Injectable()
class WorkshopTools {
  @Tool({
    name: 'repeat',
    description: 'Repeats a text.',
    parameters: z.object({ text: z.string(), times: z.number().int().default(2) }),
    idempotent: true,
  })
  async repeat(args, context) {
    started.push({ args, context });
    return args.text.repeat(args.times);
  }

  @Tool({
    name: 'jot',
    description: 'Notes a thought.',
    parameters: z.object({ thought: z.string(), grounding: z.number() }),
  })
  async jot(args, context) {
    started.push({ args, context });
    return 'jotted';
  }

  @Tool({ name: 'ping', description: 'Takes nothing.', parameters: z.object({}) })
  async ping() {
    return 'pong';
  }

  @Tool({ name: 'break', description: 'Throws.', parameters: z.object({}) })
  async break(): Promise<string> {
    throw new Error(`The lathe is jammed (${MODEL_KEY}).`);
  }

  @Tool({ name: 'hold', description: 'Waits.', parameters: z.object({ label: z.string() }), timeout: 60 })
  hold(args, context) {
    return held(args, context);
  }

  @Tool({ name: 'hold_briefly', description: 'Waits, under its own limit.', parameters: z.object({}), timeout: 0.05 })
  holdBriefly(args, context) {
    return held(args, context);
  }

  @Tool({ name: 'hold_as_usual', description: "Waits, under the server's limit.", parameters: z.object({}) })
  holdAsUsual(args, context) {
    return held(args, context);
  }
}

@Module({ providers: [WorkshopTools] })
class WorkshopModule {}

const server = useServer({ imports: [WorkshopModule] });
const { guest, user, model } = server;
const newSession = () => user.newSession(['repeat', 'jot', 'ping', 'break', 'hold', 'hold_briefly', 'hold_as_usual']);
const run = async (script, status = 'completed') => user.run(await newSession(), script, status);

describe('a decorated method', () => {
  it('appears in /tools beside the built-in ones, and in the OpenAPI enum', async () => {
    const tools = await user.get('/tools');
    const names = tools.map(({ name }) => name);
    expect(names).toEqual(
      expect.arrayContaining([
        'web_search',
        'calculator',
        'get_current_datetime',
        'summarise_text',
        'remember_fact',
        'search_memory',
      ]),
    );
    expect(tools.find(({ name }) => name === 'repeat')).toEqual({
      name: 'repeat',
      description: 'Repeats a text.',
      parameters: expect.objectContaining({ type: 'object', required: ['text'] }),
      idempotent: true,
      approval: false,
    });
    expect(tools.find(({ name }) => name === 'jot').idempotent).toBe(false);

    const enums = JSON.stringify(await guest.get('/openapi.json')).match(/(?<="enum":)\[[^\]]*"calculator"[^\]]*\]/g);
    expect(enums).not.toBeNull();
    for (const found of enums!) expect(JSON.parse(found).sort()).toEqual(names.toSorted());
  });

  it('gets validated arguments, without thought and grounding, and a context', async () => {
    const trace = await run(
      model.on('Go.', callTool('repeat', { text: 'ab' }), callTool('repeat', { text: 'ab' }), say('Done.')),
    );
    const [first, second] = started;
    expect(trace.results[0].result).toBe('abab');
    expect(first!.args).toEqual({ text: 'ab', times: 2 });
    expect(first!.context).toMatchObject({
      userId: (await user.get('/auth/me')).id,
      sessionId: trace.run.session_id,
      runId: trace.id,
    });
    expect(first!.context.idempotencyKey).not.toBe(second!.context.idempotencyKey);
  });

  it('keeps its own parameters named thought and grounding', async () => {
    const own = { thought: 'Buy milk.', grounding: 3 };
    const jot = (agent_grounding) => toolCall('jot', { ...own, agent_thought: 'Worth noting.', agent_grounding });
    const script = model.on('Go.', callTools(jot('user'), jot('assumed')), say('Done.'));
    const trace = await run(script);
    const { properties, required } = script.requests[0]!.schemaOf('jot');
    expect(Object.keys(properties)[0]).toBe('agent_thought');
    expect(required.toSorted()).toEqual(['agent_grounding', 'agent_thought', 'grounding', 'thought']);
    expect(properties.grounding.type).toBe('number');
    expect(started.map(({ args }) => args)).toEqual([own]);
    expect(trace.calls[0]).toMatchObject({ arguments: own, thought: 'Worth noting.', grounding: 'user' });
    expect(trace.errors).toEqual([null, 'assumed']);
  });

  it('with no parameters has no grounding, and takes empty arguments', async () => {
    const script = model.on('Go.', callTools({ name: 'ping', arguments: '' }), say('Done.'));
    expect((await run(script)).results).toMatchObject([{ result: 'pong', error: null }]);
    expect(Object.keys(script.requests[0]!.schemaOf('ping').properties)).toEqual(['thought']);
  });

  it('that throws gives the model the reason, with secrets blanked', async () => {
    const trace = await run(model.on('Go.', callTool('break'), say('It broke.')));
    expect(trace.results).toMatchObject([{ error: 'failed', result: expect.stringContaining('The lathe is jammed') }]);
    expect(JSON.stringify(trace)).not.toContain(MODEL_KEY);
  });

  it('that throws may have acted, so the same call is not made again', async () => {
    const trace = await run(model.on('Go.', callTool('break'), callTool('break'), say('It broke.')));
    expect(trace.errors).toEqual(['failed', 'repeated']);
  });

  it('that returns too much is cut, and says so', async () => {
    const script = model.on('Go.', callTool('repeat', { text: 'word ', times: 400_000 }), say('Long.'));
    const [{ result }] = (await run(script)).results;
    expect(result.length).toBeLessThan(400_000);
    expect(result).toMatch(/^word [^]*truncated/);
    expect(script.requests[1]!.toolResults).toEqual([result]);
  });
});

describe('the calls of one reply', () => {
  it('are stored before they start, and run at the same time', async () => {
    const calls = ['a', 'b', 'c'].map((label) => toolCall('hold', { label }));
    const script = model.on('Go.', callTools(...calls, toolCall('ping')), say('Done.'));
    const id = await user.submit(await newSession(), script);
    await gate.reached(3);
    const stored = async (type) => (await user.get(`/runs/${id}/steps`)).filter(({ step_type }) => step_type === type);
    expect(await stored('tool_call')).toHaveLength(4);
    await until(
      "the quick call's result, while the others wait",
      async () => (await stored('tool_result')).length === 1,
    );
    gate.open();
    await user.ended(id);
    expect(script.requests[1]!.toolResults.toSorted()).toEqual(['held a', 'held b', 'held c', 'pong']);
  });

  it('are aborted by a cancel, and the next run is told that they may have acted', async () => {
    const session = await newSession();
    const id = await user.submit(session, model.on('Go.', callTool('hold', { label: 'a' })));
    await gate.reached();
    await user.expect(204, 'delete', `/runs/${id}`);
    const cancelled = await user.ended(id, 'cancelled');
    expect(cancelled.errors).toEqual(['cancelled']);
    await until('the tool to be aborted', () => started[0]!.context.signal.aborted, 5);

    gate.open();
    const script = model.on('What happened?', say('It was cancelled.'));
    await user.run(session, script);
    expect(script.requests[0]!.toolResults).toEqual([expect.stringMatching(/may have/)]);
    expect(await user.ended(id, 'cancelled')).toEqual(cancelled);
  });
});

describe('time limits', () => {
  const expectTimeout = async (name) => {
    const trace = await run(model.on('Go.', callTool(name), say('Too slow.')));
    expect(trace.results).toMatchObject([{ error: 'timeout', result: expect.stringMatching(/may have/) }]);
    expect(started.map(({ context }) => context.signal.aborted)).toEqual([true]);
  };

  it("a tool's own limit aborts it, and the run goes on", () => expectTimeout('hold_briefly'));

  it('TOOL_TIMEOUT limits a tool that has none', async () => {
    await server.restart({ TOOL_TIMEOUT: '0.05' });
    await expectTimeout('hold_as_usual');
  });

  it('RUN_TIMEOUT fails a run stuck in a tool or in the model, and time in the queue does not count', async () => {
    await server.restart({ RUN_TIMEOUT: '2' });
    const [first, second] = [await newSession(), await newSession()];
    const stuck = model.on('Think.', say('Hmm.', { pause: { gate } }));
    const inTool = await user.submit(first, model.on('Work.', callTool('hold', { label: 'a' })));
    const inModel = await user.submit(second, stuck);
    const waiting = await user.submit(first, model.on('Next.', say('In time.')));

    for (const id of [inTool, inModel]) expect((await user.ended(id, 'failed')).run.error.code).toBe('run_timeout');
    await until('both to be aborted', () => started[0]!.context.signal.aborted && stuck.requests[0]!.http.dropped, 5);
    await user.ended(waiting);
  });
});
