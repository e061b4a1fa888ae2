import { afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { HOOKS } from '../../libs/engine/src/hooks/hook-list.js';
import { callTool, say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  config: () => ({
    knowledge: { help: { description: 'Help.' } },
    tools: { calculator: { sources: { '/expression': ['user'] } } },
    agents: {
      ruled: { tools: ['calculator'] },
      grounded: { knowledge: ['help'], grounding: 'verified' },
      verified: { answers: 'verified' },
      informed: { knowledge: ['help'], memory: true },
      typed: { outputSchema: { type: 'object' } },
    },
  }),
});
const { model, user } = server;

beforeAll(async () => {
  await user.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
  await user.expect(200, 'put', '/knowledge/help/documents/lids', { title: 'Lids', text: 'Keep the lid closed.' });
});

// For a reply that was sent back.
beforeEach(() => void (model.otherwise = () => say('{}')));

const ALL = [...HOOKS];
afterEach(() => void HOOKS.splice(0, HOOKS.length, ...ALL));

const run = async (agent, message, ...replies) =>
  user.run(await user.newSessionWith(agent), model.on(message, ...replies));
const endingOf = ({ steps }) => steps.at(-1).payload;
const search = (query) => callTool('search_help', { query });
const cite = ({ toolResults }) => say(`Closed [${JSON.parse(toolResults[0])[0].ref}].`);

/** For each hook, whether a run shows its work. */
const IS_AT_WORK = {
  recall: async () => (await run('informed', 'What about my bees?', say('Fine.'))).types.includes('memory_recall'),
  citations: async () => 'citations' in endingOf(await run('informed', 'Lid?', search('lid'), cite)),
  receipts: async () => 'provenance' in endingOf(await run('ruled', 'Order?', say('ORD-70421'))),
  sourceRules: async () => {
    const { errors } = await run('ruled', 'Sum?', callTool('calculator', { expression: '4817 + 9' }), say('Done.'));
    return errors[0] !== null;
  },
  grounding: async () => (await run('grounded', 'Order?', search('ORD-70421'), say('Done.'))).errors[0] !== null,
  outputCheck: async () => endingOf(await run('typed', 'Data?', say('No JSON.'))).content === '{}',
  verifiedAnswers: async () => endingOf(await run('verified', 'Order?', say('It is ORD-70421.'))).content === '{}',
};

it.each(Object.keys(IS_AT_WORK))('%s is in the product just as long as it is in the list of hooks', async (name) => {
  expect(await IS_AT_WORK[name]()).toBe(true);
  HOOKS.splice(0, HOOKS.length, ...ALL.filter((hook) => hook.name !== name));
  expect(await IS_AT_WORK[name]()).toBe(false);
});
