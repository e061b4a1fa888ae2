// Talks to a running AgentCore through the official OpenAI client: npx tsx examples/openai-client.ts [URL]
import { randomUUID } from 'node:crypto';
import { AgentCore } from 'agentcore/client';
import OpenAI from 'openai';

const url = process.argv[2] ?? 'http://127.0.0.1:8000';

const account = { email: `${randomUUID()}@example.com`, password: randomUUID() };
const { access_token } = await new AgentCore({ url }).auth.register(account);
const core = new AgentCore({ url, token: access_token });
const { key } = await core.apiKeys.create({ name: 'example' });
const { id } = await core.sessions.create({ tools_enabled: ['calculator'] });

// #region client
const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: key });
const stream = await client.chat.completions.create({
  model: id,
  messages: [{ role: 'user', content: 'What is 17 * 23?' }],
  stream: true,
});
for await (const chunk of stream) process.stdout.write(chunk.choices[0]?.delta.content ?? '');
// #endregion
console.log();
