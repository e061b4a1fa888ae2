import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { CodeDocument } from './code-document.js';
import { loadConfig } from './load-config.js';

const ENV = { ENV_FILE: 'none.env' };
const tool = { name: 'find', description: 'Find ${THIS}.', parameters: z.object({}), run: () => '' };

test("a config in code has the JSON file's keys and placeholders, and tools that are left as they are", () => {
  const config = { codeTools: [tool], agents: { a: { prompt: 'Call it ${NAME}.', model: undefined } } };
  const { file, agents } = loadConfig({ ...ENV, NAME: 'Shop' }, new CodeDocument('config', config));
  expect([file.codeTools, agents.get('a')!.prompt]).toEqual([[tool], 'Call it Shop.']);
});

test.each([
  [{ agents: { b: { pubilc: true } } }, 'config.ts, line 6: agents.b.pubilc'],
  [{ codeTools: [{ ...tool, aproval: true }] }, 'config.ts, line 2: codeTools.0.aproval'],
  [{ codeTools: [{ ...tool, parameters: { type: 'object' } }] }, 'codeTools.0.parameters: must be a z.object'],
  [{ codeTools: [{ ...tool, run: undefined }] }, 'codeTools.0.run: must be a function'],
])('a mistake in it is named with its line: %#', (config, message) => {
  const text = `const tool = { name: 'find',
    aproval: true };
    export default { codeTools: [tool], agents: {
      a: { pubilc: true },
      'b': {
        pubilc: true } } };`;
  expect(() => loadConfig(ENV, new CodeDocument('config.ts', config, text))).toThrow(message);
});
