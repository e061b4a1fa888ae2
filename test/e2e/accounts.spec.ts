import { describe, expect, it } from '@jest/globals';
import { Database } from '#database';
import { Client, newEmail, PASSWORD } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { guest, user, model } = server;

const register = (fields) =>
  guest.request('post', '/auth/register', { email: newEmail(), password: PASSWORD, ...fields });
const me = (token) => new Client(server, token).request('get', '/auth/me');

describe('registering', () => {
  it('gives a bearer token that lasts seven days and names the account', async () => {
    const email = newEmail();
    const { body } = await register({ email, username: 'ada' }).expect(201);
    expect(body).toEqual({ access_token: expect.any(String), token_type: 'bearer', expires_at: expect.any(String) });
    expect((Date.parse(body.expires_at) - Date.now()) / 86_400_000).toBeCloseTo(7, 1);
    expect((await me(body.access_token)).body).toEqual({
      id: expect.stringMatching(/^[\da-f-]{36}$/),
      email,
      username: 'ada',
      role: 'member',
      created_at: expect.any(String),
    });
  });

  it('refuses a taken email, whatever its case and outer spaces', async () => {
    const email = newEmail();
    await register({ email }).expect(201);
    await assertRefused(register({ email: ` ${email.toUpperCase()} ` }), 409);
  });

  it('lets one of several simultaneous registrations win', async () => {
    const email = newEmail();
    const responses = await Promise.all([1, 2, 3].map(() => register({ email })));
    expect(responses.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  });

  it.each([
    ['a missing email', { email: undefined }, 'email'],
    ['a malformed email', { email: 'nobody' }, 'email'],
    ['an email that is a list', { email: ['a@example.com'] }, 'email'],
    ['an email with half a character', { email: '\ud83d@' }, 'email'],
    ['a password of 7 characters', { password: '1234567' }, 'password'],
    ['a password of 37 characters and 74 bytes', { password: 'ü'.repeat(37) }, 'password'],
    ['a password that is a number', { password: 123456789 }, 'password'],
    ['a username that is an object', { username: {} }, 'username'],
    ['an unknown field', { is_admin: true }, 'is_admin'],
  ])('refuses %s by name', (_, fields, field) => assertRefused(register(fields), 422, field));

  it('stores a bcrypt hash, and the password nowhere', async () => {
    await register({ password: 'plain-as-day' }).expect(201);
    const stored = JSON.stringify(await server.get(Database).query('SELECT * FROM users', []));
    expect(stored).toMatch(/\$2b\$/);
    expect(stored).not.toContain('plain-as-day');
  });
});

describe('logging in', () => {
  it('takes the OAuth2 password form, and ignores the case of the email', async () => {
    const email = newEmail();
    await register({ email });
    const { body } = await guest.logIn(` ${email.toUpperCase()}`).expect(200);
    expect(body.token_type).toBe('bearer');
    expect((await me(body.access_token)).body.email).toBe(email);
  });

  it('answers a wrong password and an unknown email alike', async () => {
    const { email } = await user.get('/auth/me');
    const wrong = await assertRefused(guest.logIn(email, 'not the password'), 401);
    const unknown = await assertRefused(guest.logIn(newEmail()), 401);
    expect([unknown.code, unknown.message]).toEqual([wrong.code, wrong.message]);
  });

  it('takes a password of 72 bytes, and not a longer one that starts with it', async () => {
    const [email, password] = [newEmail(), 'x'.repeat(72)];
    await register({ email, password }).expect(201);
    await guest.logIn(email, password).expect(200);
    expect([401, 422]).toContain((await guest.logIn(email, `${password}y`)).status);
  });

  it('names a missing field', () =>
    assertRefused(guest.request('post', '/auth/token').type('form').send({ username: newEmail() }), 422, 'password'));
});

describe('tokens', () => {
  it.each(['/auth/me', '/sessions', '/tools', '/memory', '/memory/search?q=x'])('are needed for %s', (path) =>
    assertRefused(guest.request('get', path), 401),
  );

  it('are refused if malformed, or signed for other claims', async () => {
    const [header, , signature] = user.token!.split('.');
    const [, claims] = (await server.newUser()).token!.split('.');
    await assertRefused(me('nonsense'), 401);
    await assertRefused(me([header, claims, signature].join('.')), 401);
  });
});

describe("somebody else's things", () => {
  it('look as if they did not exist, and stay as they were', async () => {
    const [owner, stranger] = await Promise.all([server.newUser(), server.newUser()]);
    const session = await owner.newSession(['remember_fact']);
    const run = await owner.run(
      session,
      model.on('Note it.', callTool('remember_fact', { fact: 'The key is under the fern.' }), say('Noted.')),
    );
    const [memory] = await owner.get('/memory');
    const everything = () =>
      Promise.all(
        [`/sessions/${session}`, `/sessions/${session}/messages`, '/memory', '/memory/search?q=fern'].map((path) =>
          owner.get(path),
        ),
      );
    const before = await everything();

    const routes = (session, run, memory) =>
      [
        ['get', `/sessions/${session}`],
        ['patch', `/sessions/${session}`, { name: 'Mine' }],
        ['get', `/sessions/${session}/messages`],
        ['delete', `/sessions/${session}/messages`],
        ['post', `/sessions/${session}/run`, { message: 'Hello.' }],
        ['delete', `/sessions/${session}`],
        ['get', `/runs/${run}/status`],
        ['get', `/runs/${run}/steps`],
        ['get', `/runs/${run}/stream`],
        ['delete', `/runs/${run}`],
        ['delete', `/memory/${memory}`],
      ] as const;
    const answersFor = async (session, run, memory) => {
      const answers: string[] = [];
      for (const [method, path, body] of routes(session, run, memory)) {
        const { code, message } = await assertRefused(stranger.request(method, path, body), 404);
        answers.push(`${code}: ${message}`);
      }
      return answers;
    };
    const unknown = crypto.randomUUID();
    const forUnknown = await answersFor(unknown, unknown, unknown);
    expect(await answersFor(session, run.id, memory.id)).toEqual(forUnknown);
    await answersFor('17', 'not-an-id', '%00');

    for (const path of ['/sessions', '/memory', '/memory/search?q=fern']) expect(await stranger.get(path)).toEqual([]);
    expect(await everything()).toEqual(before);
  });
});

describe('under other settings', () => {
  it('registration can be closed, and tokens expire', async () => {
    const { email } = await user.get('/auth/me');
    await server.restart({ ALLOW_REGISTRATION: 'false', JWT_ACCESS_TOKEN_EXPIRE_DAYS: '0.00002' });
    expect((await assertRefused(register({}), 403)).message).toContain('ALLOW_REGISTRATION');

    const { body } = await guest.logIn(email).expect(200);
    await until('the token to expire', async () => (await me(body.access_token)).status === 401);
    expect(Date.parse(body.expires_at)).toBeLessThanOrEqual(Date.now() + 1000);
  });
});
