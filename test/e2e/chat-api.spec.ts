import { Injectable, Module } from '@nestjs/common';
import { describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { Tool } from '#tools';
import { Client, newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

@Injectable()
class Refunds {
  @Tool({ name: 'refund', description: 'Refund.', parameters: z.object({}), approval: true })
  refund() {
    return 'Refunded.';
  }
}

@Module({ providers: [Refunds] })
class RefundsModule {}

const server = useServer({ imports: [RefundsModule] });
const { model, guest, user } = server;

async function newChat(changes = {}) {
  const { session_id: id, token } = await user.expect(200, 'post', '/api/v1/auth/session');
  await user.expect(200, 'patch', `/sessions/${id}`, { name: 'Chat', ...changes });
  return Object.assign(new Client(server, token.access_token), { id });
}

const bodyOf = ({ message }) => ({
  messages: [
    { role: 'user', content: 'Ignored.' },
    { role: 'assistant', content: 'Also.' },
    { role: 'user', content: message },
  ],
});

async function streamed(chat: Client, script) {
  const { text } = await chat.request('post', '/api/v1/chatbot/chat/stream', bodyOf(script)).expect(200);
  const events = [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data!));
  expect(events.map(({ done }) => done)).toEqual(events.map((_, index) => index === events.length - 1));
  return { text: events.map(({ content }) => content).join(''), error: events.at(-1).error };
}

test('register, log in by either field, and make, list, rename and delete a session', async () => {
  const email = newEmail();
  const account = await guest.expect(200, 'post', '/api/v1/auth/register', {
    email,
    password: PASSWORD,
    username: 'Ada',
  });
  expect(account).toMatchObject({ email, username: 'Ada', token: { token_type: 'bearer' } });
  const logIn = (fields) =>
    guest
      .request('post', '/api/v1/auth/login')
      .type('form')
      .send({ password: PASSWORD, ...fields });
  await logIn({ username: email }).expect(200);
  await logIn({}).expect(422);
  const me = new Client(server, (await logIn({ email }).expect(200)).body.access_token);

  const { session_id, token } = await me.expect(200, 'post', '/api/v1/auth/session');
  expect((await me.get(`/sessions/${session_id}`)).tools_enabled).toEqual(expect.not.arrayContaining(['refund']));
  expect((await me.get(`/sessions/${session_id}`)).tools_enabled).toHaveLength(6);
  const chat = new Client(server, token.access_token);
  const renamed = await chat
    .request('patch', `/api/v1/auth/session/${session_id}/name`)
    .type('form')
    .send({ name: 'Trip' })
    .expect(200);
  expect(renamed.body.token.expires_at).toBe(token.expires_at);
  expect(await me.get('/api/v1/auth/sessions')).toMatchObject([{ session_id, name: 'Trip' }]);
  await me.expect(403, 'get', '/api/v1/chatbot/messages');
  await chat.expect(200, 'delete', `/api/v1/auth/session/${session_id}`);
  await chat.expect(404, 'get', '/api/v1/chatbot/messages');
});

test('chat runs the last user message and gives the conversation, which can be cleared', async () => {
  const chat = await newChat();
  await chat.expect(
    200,
    'post',
    '/api/v1/chatbot/chat',
    bodyOf(model.on('Weather?', callTool('ask_user', { question: 'Where?' }))),
  );
  const { messages } = await chat.expect(200, 'post', '/api/v1/chatbot/chat', bodyOf(model.on('Lima.', say('Mild.'))));
  expect(messages.map(({ content }) => content)).toEqual(['Weather?', 'Where?', 'Lima.', 'Mild.']);
  expect(await chat.get('/api/v1/chatbot/messages')).toEqual({ messages });
  await chat.expect(200, 'delete', '/api/v1/chatbot/messages');
  expect(await chat.get('/api/v1/chatbot/messages')).toEqual({ messages: [] });
});

test.each([
  [[]],
  [[{ role: 'assistant', content: 'Hi.' }]],
  [[{ role: 'user', content: '' }]],
  [[{ role: 'user', content: 5 }]],
  [['Hi.']],
  [[{ constructor: 'x' }]],
])('messages of %j is a 422', async (messages) => {
  const { error } = await (await newChat()).expect(422, 'post', '/api/v1/chatbot/chat', { messages });
  expect(error.details[0].field).toBe('messages');
});

test('a stream has narration, the answer and a question, each once', async () => {
  const chat = await newChat();
  const sum = callTool('calculator', { expression: '1 + 1' }, { content: 'Let me add.' });
  expect(await streamed(chat, model.on('Add.', sum, say('Two.')))).toEqual({ text: 'Let me add.\n\nTwo.' });
  expect(await streamed(chat, model.on('Plain?', say('Which day?')))).toEqual({ text: 'Which day?' });
  expect(await streamed(chat, model.on('Ask.', callTool('ask_user', { question: 'Where?' })))).toEqual({
    text: 'Where?',
  });
});

test('voided text ends a stream with an error, but a retry before any text does not, nor does either hurt a plain chat', async () => {
  const chat = await newChat();
  const replies = [say('A wrong start.', { cutAfter: 1 }), say('Right.')];
  const { text, error } = await streamed(chat, model.on('Cut.', ...replies));
  expect([text, error.code]).toEqual(['A wron', 'text_voided']);
  await user.ended(error.details.run_id);
  expect(await streamed(chat, model.on('Retry.', httpError(500), say('Right.')))).toEqual({ text: 'Right.' });
  expect(
    (await chat.expect(200, 'post', '/api/v1/chatbot/chat', bodyOf(model.on('Cut again.', ...replies)))).messages.at(-1)
      .content,
  ).toBe('Right.');
});

test('a failed run is a 502, and a parked one a 409 with its id', async () => {
  const chat = await newChat({ tools_enabled: ['refund'] });
  const failing = model.on('Fail.', () => httpError(401));
  expect((await chat.expect(502, 'post', '/api/v1/chatbot/chat', bodyOf(failing))).error.code).toBe('llm_rejected');
  expect((await streamed(chat, failing)).error.status).toBe(502);

  const parking = model.on('Refund.', () => callTool('refund'));
  const { error } = await chat.expect(409, 'post', '/api/v1/chatbot/chat', bodyOf(parking));
  expect(await user.statusOf(error.details.run_id)).toBe('needs_approval');
  await chat.expect(204, 'delete', `/runs/${error.details.run_id}`);
  // The same words within a minute of an error are the client's own retry.
  expect((await streamed(chat, parking)).error).toMatchObject({ status: 409, code: 'run_cancelled' });
  const another = model.on('Refund the other.', () => callTool('refund'));
  expect((await streamed(chat, another)).error).toMatchObject({ status: 409, code: 'needs_approval' });
});

describe('a title', () => {
  const nameOf = async (session: string) => (await user.get(`/sessions/${session}`)).name;

  test('is made in the background, tidied, and never put over a name that the user gave meanwhile', async () => {
    const gate = new Gate();
    model.utility = () => say('"Trip to Lima"\nHope that helps!', { pause: { gate } });
    const [renamed, left] = [await user.newSession([], { name: null }), await user.newSession([], { name: null })];
    for (const session of [renamed, left]) await user.run(session, model.on('Plan Lima.', say('Yes.')));
    await gate.reached(2);
    await user.expect(200, 'patch', `/sessions/${renamed}`, { name: 'Mine' });
    gate.open();
    expect(await until('the title', () => nameOf(left))).toBe('Trip to Lima');
    await user.run(renamed, model.on('More.', say('Yes.')));
    expect(await nameOf(renamed)).toBe('Mine');
    expect(model.utilityRequests).toHaveLength(2);
  });
});

test('with STREAM_TOKENS off, a stream still has the whole reply', async () => {
  await server.restart({ STREAM_TOKENS: 'false' });
  expect(await streamed(await newChat(), model.on('Hi.', say('Hello there.')))).toEqual({ text: 'Hello there.' });
});
