import { expect, test } from '@jest/globals';
import { parseEnvFile } from './env-file.js';
import { Placeholders } from './placeholders.js';

test.each([
  ['set', 'set'],
  ['', 'default'],
  [undefined, 'default'],
])('${NAME:-default} with %j gives %j, in .env and in the config alike', (value, expected) => {
  const placeholders = new Placeholders({ read: () => value, workspaceFolder: '.' }, () => undefined);
  expect(placeholders.expand('${NAME:-default}')).toBe(expected);
  expect(parseEnvFile('A=${NAME:-default}', '.env', { NAME: value }).variables.A).toBe(expected);
});
