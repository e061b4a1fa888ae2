import { expect, jest, test } from '@jest/globals';
import { Client, PASSWORD } from '../support/client.js';
import { agentcore } from '../support/command.js';
import { useProcesses } from '../support/use-sandbox.js';

jest.setTimeout(180_000);

const { sandbox, spawn } = useProcesses({ migrated: false });
const settings = { ALLOW_REGISTRATION: 'false' };
const create = (stdin: string, ...args: string[]) =>
  agentcore(sandbox, ['user', 'create', ...args], { settings, stdin });

test('accounts are made before the first start and beside a running server, while registration is closed', async () => {
  const first = await create(`${PASSWORD}\r\n`, ' Ada@Example.com ', '--username', 'Ada');
  expect(first).toEqual({ code: 0, stdout: expect.stringContaining('ada@example.com'), stderr: '' });

  const server = await (await spawn('cli', settings)).healthy();
  expect((await create(' spaces count ', 'bo@example.com')).code).toBe(0);
  expect(await create(PASSWORD, 'ADA@example.com')).toMatchObject({
    code: 1,
    stderr: 'agentcore: This email is already registered.\n',
  });

  const guest = new Client(server);
  await guest.logIn('bo@example.com', ' spaces count ').expect(200);
  const { body } = await guest.logIn('ada@example.com').expect(200);
  expect(await new Client(server, body.access_token).get('/auth/me')).toMatchObject({ username: 'Ada', role: 'admin' });

  const user = (stdin: string, ...args: string[]) => agentcore(sandbox, ['user', ...args], { settings, stdin });
  expect((await user('', 'role', 'ada@example.com', 'staff')).stderr).toMatch(/last admin/);
  expect((await user('', 'role', 'BO@example.com', 'staff')).stdout).toMatch(/role staff/);
  expect((await user('another password', 'password', 'ada@example.com')).code).toBe(0);
  await new Client(server, body.access_token).expect(401, 'get', '/auth/me');
  await guest.logIn('ada@example.com', 'another password').expect(200);
});

test.each([
  ['nobody', PASSWORD, 'email must be an email address.'],
  ['cy@example.com', 'short', 'password must be a text of 8 to 72 characters.'],
  ['cy@example.com', 'é'.repeat(37), 'password must be at most 72 bytes.'],
  ['cy@example.com', '', 'No password was given. Type it at the prompt, or pipe it to stdin.'],
])('%s with the password "%s" is refused', async (email, password, cause) => {
  expect(await create(password, email)).toEqual({ code: 1, stdout: '', stderr: `agentcore: ${cause}\n` });
});
