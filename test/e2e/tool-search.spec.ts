import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const tool = (name, description, shape = {}) => ({ name, description, parameters: z.object(shape), run: () => name });
const GROUPS = ['apple', 'brick', 'cloud', 'drum', 'eagle', 'frost', 'grape'];
const LISTED = [
  tool('clock', 'Tells the time.'),
  tool('fx', 'Converts.', { to: z.string().optional().describe('The currency wanted.') }),
  ...GROUPS.flatMap((word) => [1, 2, 3, 4, 5].map((number) => tool(`${word}_${number}`, `Handles ${word}.`))),
];

function writeSkills(folder) {
  const files = {
    'skills/refunds/SKILL.md':
      '\ufeff---\r\nname: refunds\r\ndescription: How to refund.\r\nlicense: MIT\r\n---\r\nThe fee is 17.35. See forms/long.md.\r\n',
    'skills/refunds/forms/long.md': 'The long form.',
    'outside.txt': 'Private.',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  symlinkSync(join(folder, 'outside.txt'), join(folder, 'skills/refunds/link.txt'));
  return ['./skills'];
}

const { model, user: admin } = useServer({
  codeConfig: ({ folder }) => ({
    codeTools: [...LISTED, tool('unlisted', 'Changes a currency.')],
    agents: {
      large: { tools: LISTED.map(({ name }) => name), toolSearch: true, alwaysOffer: ['clock'], memory: false },
      skilled: { skills: writeSkills(folder), memory: false },
    },
  }),
});
const offered = ({ tools }) => tools.map(({ name }) => name).filter((name) => name !== 'ask_user');

it('a tool is found by its parameters, among the listed ones, and is offered for the rest of the session', async () => {
  model.embedder.isDown = true;
  const session = await admin.newSessionWith('large');
  const find = (query) => callTool('find_tools', { query });
  const first = model.on('One.', find('currency'), find('zeppelin'), callTool('apple_1'), say('Done.'));
  const { results } = await admin.run(session, first);
  expect(results.map(({ result }) => result)).toEqual([
    '[{"name":"fx","description":"Converts."}]',
    expect.stringContaining('No tool matches'),
    'apple_1',
  ]);
  const later = model.on('Two.', say('Done.'));
  await admin.run(session, later);
  expect([first.requests[0], first.requests[1], later.requests[0]].map((each) => offered(each!).sort())).toEqual([
    ['clock', 'find_tools'],
    ['clock', 'find_tools', 'fx'],
    ['clock', 'find_tools', 'fx'],
  ]);
});

it('a tool is found by meaning, with no word in common', async () => {
  model.embedder.isDown = false;
  model.embedder.synonyms.set('swaps', 'converts').set('money', 'currency');
  const script = model.on('Swap.', callTool('find_tools', { query: 'swaps money' }), say('Done.'));
  await admin.run(await admin.newSessionWith('large'), script);
  expect(offered(script.requests[1]!)).toContain('fx');
});

it('only the latest 30 stay offered', async () => {
  model.embedder.isDown = true;
  const script = model.on('All.', ...GROUPS.map((query) => callTool('find_tools', { query })), say('Done.'));
  await admin.run(await admin.newSessionWith('large'), script);
  const names = offered(script.requests.at(-1)!);
  expect([names.length, names.includes('apple_1'), names.includes('grape_5')]).toEqual([32, false, true]);
});

it('a skill is named in the prompt, read on demand within its folder, and is a system source', async () => {
  const files = [undefined, './forms/long.md', 'link.txt', '../../outside.txt'];
  const reads = callTools(...files.map((file) => toolCall('read_skill', { name: 'refunds', file })));
  const script = model.on('Refund.', reads, say('The fee is 17.35.'));
  const { results, errors, steps } = await admin.run(await admin.newSessionWith('skilled'), script);
  expect(script.requests[0]!.system).toContain('refunds: How to refund.');
  expect(script.requests[0]!.text).not.toContain('17.35');
  expect([results[0].result, results[1].result]).toEqual(['The fee is 17.35. See forms/long.md.', 'The long form.']);
  expect(errors).toEqual([null, null, 'failed', 'failed']);
  expect(steps.at(-1)!.payload.provenance).toMatchObject([{ value: '17.35', source: { kind: 'system' } }]);
});
