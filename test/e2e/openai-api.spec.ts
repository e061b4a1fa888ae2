import { beforeAll, expect, test } from '@jest/globals';
import OpenAI from 'openai';
import { callTool, httpError, say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user } = server;
let client: OpenAI;

async function connect() {
  const { key } = await user.expect(201, 'post', '/auth/api-keys', { name: 'front end' });
  client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: key });
}
beforeAll(connect);

const sum = callTool('calculator', { expression: '1 + 1' }, { usage: { reasoning: 10 } });
const ask = (session: string, { message }) => ({
  model: session,
  temperature: 0.2,
  messages: [
    { role: 'system' as const, content: 'The gate code is tulip.' },
    { role: 'user' as const, content: [{ type: 'text' as const, text: message }] },
  ],
});
const USAGE = {
  prompt_tokens: 140,
  completion_tokens: 60,
  total_tokens: 200,
  completion_tokens_details: { reasoning_tokens: 10 },
};

test("the models are the caller's sessions", async () => {
  const [mine, theirs] = [await user.newSession(), await (await server.newUser()).newSession()];
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual([mine]);
  expect(await client.models.retrieve(mine)).toMatchObject({ id: mine, object: 'model', name: 'Test' });
  for (const stream of [false, true]) {
    for (const session of [theirs, 'gpt-4o']) {
      await expect(
        client.chat.completions.create({ ...ask(session, { message: 'Hi.' }), stream }),
      ).rejects.toBeInstanceOf(OpenAI.NotFoundError);
    }
  }
});

test('a completion has the answer and the usage of the whole run', async () => {
  const script = model.on('Add.', sum, say('Two.'));
  const { id, choices, usage } = await client.chat.completions.create(
    ask(await user.newSession(['calculator']), script),
  );
  expect(choices).toMatchObject([{ message: { role: 'assistant', content: 'Two.' }, finish_reason: 'stop' }]);
  expect(usage).toEqual(USAGE);
  expect(script.requests[0]!.system).toContain('The gate code is tulip.');
  await user.ended(id.replace('chatcmpl-', ''));
});

test("a stream adds up to the same completion in the client's own helper", async () => {
  const request = {
    ...ask(await user.newSession(['calculator']), model.on('Add.', sum, say('That makes two.'))),
    stream_options: { include_usage: true },
  };
  const { choices, usage } = await client.chat.completions.stream(request).finalChatCompletion();
  expect([choices[0]!.message.content, choices[0]!.finish_reason, usage]).toEqual(['That makes two.', 'stop', USAGE]);
});

test('a failed run is an error that the client does not repeat', async () => {
  const session = await user.newSession();
  await expect(
    client.chat.completions.create(
      ask(
        session,
        model.on('Fail.', () => httpError(401)),
      ),
    ),
  ).rejects.toMatchObject({ status: 502, code: 'llm_rejected' });
  expect((await user.get(`/sessions/${session}`)).runs).toHaveLength(1);
});

test('voided text makes the stream throw', async () => {
  const session = await user.newSession();
  const stream = client.chat.completions.stream(
    ask(session, model.on('Cut.', say('A wrong start.', { cutAfter: 1 }), say('Right.'))),
  );
  await expect(stream.finalContent()).rejects.toMatchObject({ code: 'text_voided' });
  await user.ended((await user.get(`/sessions/${session}`)).runs[0].id);
});

test('a message with an image is refused, not run without it', async () => {
  const content = [
    { type: 'text' as const, text: 'What is this?' },
    { type: 'image_url' as const, image_url: { url: 'data:,' } },
  ];
  await expect(
    client.chat.completions.create({ model: await user.newSession(), messages: [{ role: 'user', content }] }),
  ).rejects.toMatchObject({ status: 422 });
});

test("a run that parks is a 409 with the run's id, or ends its stream with that error", async () => {
  server.sandbox.writeConfigFile({ tools: { calculator: { approval: true } } });
  await server.restart();
  await connect();
  const error = await client.chat.completions
    .create(ask(await user.newSession(['calculator']), model.on('Add.', sum)))
    .catch((thrown) => thrown);
  expect([error.status, error.code]).toEqual([409, 'needs_approval']);
  expect(await user.statusOf(error.error.details.run_id)).toBe('needs_approval');

  const stream = client.chat.completions.stream(ask(await user.newSession(['calculator']), model.on('Add.', sum)));
  await expect(stream.finalContent()).rejects.toMatchObject({ code: 'needs_approval' });
});
