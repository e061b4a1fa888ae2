import { AsyncLocalStorage } from 'node:async_hooks';
import { beforeAll, expect, jest, test } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { RunDriver } from '../../libs/engine/src/run-driver.js';
import { JournalWriter } from '../../libs/runs/src/journal/journal-writer.js';
import type { Client } from '../support/client.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import type { Trace } from '../support/trace.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';
import { useTracker } from '../support/use-tracker.js';

const { tracker, settings, signIn } = await useTracker();
const tool = (name, policy = {}) => ({
  name,
  description: name,
  parameters: z.object({}),
  run: () => 'Yes.',
  ...policy,
});
const server = useServer({
  settings,
  codeConfig: () => ({
    connections: { tracker: tracker.connection(), found: { per: 'user' } },
    httpTools: { file: { description: 'Files.', url: `${tracker.url}/api/issues`, connection: 'tracker' } },
    mcpServers: { jira: { url: `${tracker.url}/mcp`, connection: 'found' } },
    codeTools: [tool('look'), tool('pay', { approval: true, background: false })],
    agents: {
      filer: { public: true, tools: ['file'] },
      planner: { public: true, tools: ['jira__*'] },
      boss: { public: true, code: true, tools: ['look', 'pay'], agents: ['clerk'], hooks: { message: () => {} } },
      clerk: { tools: ['look'] },
    },
    workflows: [{ name: 'comment', run: (_, flow) => flow.tool('say', 'jira__comment', { text: 'Hi' }).catch(String) }],
  }),
});
const { model, user: admin } = server;

/** By an end user's id: how many reads their runs have made, and which one is to fail. */
const tallies = new Map<string, { made: number; failAt: number }>();

// A proxy can't tell a run's statements from the chores', so the outage is raised where they are sent.
beforeAll(() => {
  const atWork = new AsyncLocalStorage<string | undefined>();
  const [driver, writer, database] = [server.get(RunDriver), server.get(JournalWriter), server.get(Database)];
  const drive = driver.drive.bind(driver);
  jest.spyOn(driver, 'drive').mockImplementation((run) => atWork.run(run.claim.end_user?.id, drive, run));
  // Appends are left out, since one statement holds those of other runs and of requests too.
  const append = writer.append.bind(writer);
  jest.spyOn(writer, 'append').mockImplementation((...args) => atWork.run(undefined, append, ...args));
  for (const method of ['query', 'queryUnprepared', 'transaction'] as const) {
    const send = (database[method] as (...args) => Promise<never>).bind(database);
    jest.spyOn(database, method).mockImplementation((...args) => {
      const tally = tallies.get(atWork.getStore() ?? '');
      const fails = tally && ++tally.made === tally.failAt;
      return fails ? Promise.reject(new Error('Connection terminated unexpectedly')) : send(...args);
    });
  }
});

type User = Client & { id: string };

/** The run may end without a wait, if its call's own read was the one to fail. */
async function signInAndFinish(user: User, runId: string, connection: string): Promise<Trace> {
  await until('a wait or an end', async () => !['queued', 'running'].includes(await admin.statusOf(runId)));
  await signIn(user, user.id, connection);
  return admin.ended(runId);
}

const STORIES: Record<string, (user: User) => Promise<Trace>> = {
  'calls that wait for a sign-in': async (user) => {
    const calls = callTools(toolCall('file', { item: 1 }), toolCall('file', { item: 2 }));
    const runId = await user.submit(await user.newSessionWith('filer'), model.on(user.id, calls, say('Done.')));
    return signInAndFinish(user, runId, 'tracker');
  },

  "a user's own MCP tools": async (user) => {
    await signIn(user, user.id, 'found');
    const script = model.on(user.id, callTool('jira__comment', { text: 'Hi' }), say('Done.'));
    const trace = await admin.ended(await user.submit(await user.newSessionWith('planner'), script));
    expect(script.requests[0]!.tools.map(({ name }) => name)).toContain('jira__comment');
    return trace;
  },

  "a workflow's call that waits for a sign-in": async (user) => {
    const { run_id } = await admin.expect(202, 'post', '/workflows/comment/runs', { end_user: user.id });
    return signInAndFinish(user, run_id, 'found');
  },

  'a second turn with a hook, a script, another agent and an approval': async (user) => {
    const session = await user.newSessionWith('boss');
    await admin.ended(await user.submit(session, model.on(`Hello, ${user.id}`, say('Hello.'))));
    const { message } = model.on(`Look, ${user.id}`, callTool('look'), say('Seen.'));
    const script = model.on(
      user.id,
      callTool('run_code', { code: 'return tools.look()' }),
      callTool('agent__clerk', { message }),
      callTool('pay'),
      say('Done.'),
    );
    const runId = await user.submit(session, script);
    await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
    return admin.ended(runId);
  },
};

test.each(Object.keys(STORIES))('a run outlasts an outage at any one of its reads: %s', async (story) => {
  const tell = async (failAt: number) => {
    const user = await server.newEndUser();
    const tally = { made: 0, failAt };
    tallies.set(user.id, tally);
    const { results, types } = await STORIES[story]!(user);
    expect(types).not.toContain('run_resumed');
    for (const { error, outcome, result } of results)
      if (error) expect([outcome, result]).toEqual(['none', expect.stringContaining("can't be read just now")]);
    const done = results.filter(({ name, error }) => !error && ['file', 'jira__comment'].includes(name));
    expect(tracker.effects.filter(({ account }) => account === user.id)).toHaveLength(done.length);
    return tally.made;
  };
  const reads = await tell(0);
  expect(reads).toBeGreaterThan(0);
  const outcomes = await Promise.allSettled(Array.from({ length: reads }, (_, index) => tell(index + 1)));
  expect(outcomes.filter(({ status }) => status === 'rejected')).toEqual([]);
});
