// What the console's pages for admins rely on.
import { describe, expect, it } from '@jest/globals';
import { Database } from '#database';
import { Client, newEmail } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  settings: { WEBHOOK_RETRY_BASE: '3600' },
  codeConfig: ({ outside }) => ({
    httpTools: {
      replace: {
        description: 'Replace.',
        url: `${outside.url}/replace`,
        parameters: { type: 'object' },
        approval: true,
      },
    },
    tools: { replace: { background: true } },
    knowledge: { help: {} },
    webhooks: [{ url: `${outside.url}/hooks`, secret: `whsec_${'a'.repeat(32)}`, events: ['run.failed'] }],
    agents: { support: { public: true, tools: ['replace'] } },
  }),
});
const { guest, user: admin, model, outside } = server;

const sql = (text, values) => server.get(Database).query(text, values);

describe('a schedule', () => {
  const YEARLY = { agent: 'support', message: 'Sum up.', cron: '0 9 29 2 *' };
  const create = (key, fields) => admin.request('post', '/schedules', fields).set('Idempotency-Key', key);
  const fire = (id) => sql('UPDATE schedules SET next_at = now() WHERE id = $1', [id]);
  const showing = (id, field, value) =>
    until(`${field} to be ${value}`, async () => (await admin.get(`/schedules/${id}`))[field] === value);

  it('is made once for one key, and another body is refused with its id', async () => {
    const fields = { ...YEARLY, message: 'Only once.' };
    const made = await Promise.all([1, 2, 3].map(() => create('once', fields).expect(201)));
    const listed = (await admin.get('/schedules')).filter(({ message }) => message === fields.message);
    expect(made.map(({ body }) => body)).toEqual([...listed, ...listed, ...listed]);
    for (const change of [{ message: 'Another.' }, { paused: true }, { timezone: 'Asia/Tokyo' }]) {
      const { body } = await create('once', { ...fields, ...change }).expect(409);
      expect(body.error).toMatchObject({ code: 'idempotency_conflict', details: { schedule_id: listed[0].id } });
    }
  });

  it('needs a message that is more than spaces', async () => {
    await admin.expect(422, 'post', '/schedules', { ...YEARLY, message: ' \n ' });
    const { id } = await admin.expect(201, 'post', '/schedules', YEARLY);
    await admin.expect(422, 'patch', `/schedules/${id}`, { message: '  ' });
  });

  it('says that a time was skipped while its last run went on, and how that run ended', async () => {
    const gate = new Gate();
    const { message } = model.on('Take long.', say('At last.', { pieceLength: 2, pause: { gate, after: 1 } }));
    const { id, ...made } = await admin.expect(201, 'post', '/schedules', { ...YEARLY, message });
    expect(made).toMatchObject({ skipped: null, last_run_status: null });
    await fire(id);
    await gate.reached();
    await fire(id);
    await showing(id, 'skipped', 'busy');
    gate.open();
    await showing(id, 'last_run_status', 'completed');

    outside.on('POST /hooks', () => ({}));
    await admin.expect(200, 'patch', `/schedules/${id}`, { message: model.on('Fail.', httpError(400)).message });
    await fire(id);
    await showing(id, 'last_run_status', 'failed');
    expect((await admin.get(`/schedules/${id}`)).skipped).toBeNull();
    await until('its webhook', async () => (await admin.get('/webhooks/deliveries?status=delivered')).length);
  });

  it('says that its agent was gone, until it is given another', async () => {
    const { id } = await admin.expect(201, 'post', '/schedules', { ...YEARLY, cron: null, at: '2099-01-01T09:00:00' });
    await sql(`UPDATE schedules SET agent = 'retired', next_at = now() WHERE id = $1`, [id]);
    await showing(id, 'skipped', 'agent_removed');
    expect(await admin.get(`/schedules/${id}`)).toMatchObject({ next_at: null, last_run_id: null });
    expect((await admin.expect(200, 'patch', `/schedules/${id}`, { agent: 'support' })).skipped).toBeNull();
  });
});

it("a delivery has its receiver's answer and its time, and is failing until it gets through", async () => {
  outside.on('POST /hooks', () => ({ status: 503, body: 'Down for repairs.' }));
  await admin.run(await admin.newSessionWith('support'), model.on('Break.', httpError(400)), 'failed');
  const failing = () => admin.get('/webhooks/deliveries?status=failing');
  const first = await until('a failed attempt', async () => (await failing())[0]);
  expect(first).toMatchObject({ status: 'pending', last_error: 'it answered 503: Down for repairs.' });
  expect(first.last_attempt_at >= first.created_at).toBe(true);

  await sql('UPDATE outbox SET tries = 50 WHERE id = $1', [first.id]);
  await admin.expect(202, 'post', `/webhooks/deliveries/${first.id}/retry`);
  await until('it to be given up', async () => (await failing())[0].status === 'failed');
  expect((await failing())[0].last_attempt_at > first.last_attempt_at).toBe(true);

  outside.on('POST /hooks', () => ({}));
  await admin.expect(202, 'post', `/webhooks/deliveries/${first.id}/retry`);
  await until('it to get through', async () => !(await failing()).length);
});

it('a run awaits approval while its background call does, and is listed with the mode of its conversation', async () => {
  const customer = await server.newEndUser();
  const session = await customer.newSessionWith('support');
  const other = await admin.ended(await customer.submit(session, model.on('Hello.', say('Hi.'))));
  const { id } = await admin.ended(
    await customer.submit(session, model.on('Swap.', callTool('replace'), say('Asked.'))),
  );
  const call = await until('the approval', async () => (await admin.get('/approvals'))[0]);
  const listed = (filter = '') => admin.get(`/runs?end_user=${customer.id}&include=preview${filter}`);
  expect(await listed('&awaiting=approval')).toMatchObject([{ run_id: id, status: 'completed' }]);
  expect(await listed()).toMatchObject([
    { run_id: id, awaiting: 'approval', mode: 'agent' },
    { run_id: other.id, awaiting: null, mode: 'agent' },
  ]);

  await admin.expect(204, 'post', `/sessions/${session}/handoff`);
  await admin.expect(204, 'post', `/runs/${call.run_id}/approvals/${call.call_id}`, { approved: false });
  expect(await listed('&awaiting=approval')).toEqual([]);
  expect((await listed()).find(({ run_id }) => run_id === id)).toMatchObject({ awaiting: null, mode: 'human' });
});

it("an account's email and name are changed by itself or an admin, and by no customer", async () => {
  const member = await new Client(server).register({ username: 'Bo' });
  const email = newEmail();
  const { id, ...changed } = await member.expect(200, 'patch', '/auth/me', { email: ` ${email.toUpperCase()} ` });
  expect(changed).toMatchObject({ email, username: 'Bo', role: 'member' });
  await guest.logIn(email).expect(200);
  await member.expect(409, 'patch', '/auth/me', { email: (await admin.get('/auth/me')).email });
  for (const refused of [{ role: 'admin' }, { password: 'another password' }, { email: 'bo' }, { email: null }])
    await member.expect(422, 'patch', '/auth/me', refused);
  expect(await admin.expect(200, 'patch', `/users/${id}`, { username: ' Bob ' })).toMatchObject({
    email,
    username: 'Bob',
  });
  expect((await member.expect(200, 'patch', '/auth/me', { username: null })).username).toBeNull();
  await (await server.newEndUser()).expect(403, 'patch', '/auth/me', { username: 'Admin' });
});

describe('a file that is put with no title', () => {
  const path = (id) => `/knowledge/help/documents/${encodeURIComponent(id)}`;
  async function put(id, text, fields = {}, status = 200) {
    const file = await admin.request('post', '/files').attach('file', Buffer.from(text), 'page.md').expect(201);
    return admin.expect(status, 'put', path(id), { file_id: file.body.id, ...fields });
  }

  it.each([
    [
      'yaml.md',
      '---\ntitle: Returns\nurl: https://example.com/r\n---\n# Heading\nFree.',
      'Returns',
      'https://example.com/r',
    ],
    ['toml.md', '+++\ntitle = "Figs"\nurl = "javascript:alert(1)"\n+++\nThey dry well.', 'Figs', null],
    ['headed.md', '# Shipping\nThree days.', 'Shipping', null],
    ['"q".txt', 'Only text.', '"q"', null],
  ])('is labelled as a sync would label %s', async (id, text, title, url) => {
    expect(await put(id, text)).toMatchObject({ id, title, url });
  });

  it('keeps the title and link of the document that it replaces, but for what its front matter gives', async () => {
    const label = { title: 'Our warranty', url: '/warranty' };
    await admin.expect(200, 'put', path('warranty.md'), { ...label, text: 'One year.' });
    expect(await put('warranty.md', '---\nauthor: Ada\n---\n# Draft 2\nTwo years.')).toMatchObject(label);
    expect((await admin.get('/knowledge/help/search?q=years'))[0].text).toContain('Two years.');
    expect(await put('warranty.md', '---\ntitle: Cover\n---\nThree.')).toMatchObject({ ...label, title: 'Cover' });
    expect(await put('warranty.md', '---\nurl: /cover\n---\nFour.')).toMatchObject({ title: 'Cover', url: '/cover' });
    expect(await put('warranty.md', 'Five.', { title: 'Whole' })).toMatchObject({ title: 'Whole', url: null });
  });

  it('is refused if it has no text, as a text with no title is, and the document stays', async () => {
    const stored = await put('kept.md', 'Worth keeping.');
    await put('kept.md', '---\ntitle: Nothing\n---\n', {}, 422);
    await admin.expect(422, 'put', path('kept.md'), { text: 'No title.' });
    expect(await admin.get('/knowledge/help/documents?id=kept.md')).toEqual([stored]);
    expect(await admin.get('/knowledge/help/documents?id=kept')).toEqual([]);
  });
});
