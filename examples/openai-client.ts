// Talks to a running AgentCore through the official OpenAI client: npx tsx examples/openai-client.ts [URL]
import { randomUUID } from 'node:crypto';
import OpenAI from 'openai';

const url = process.argv[2] ?? 'http://127.0.0.1:8000';

async function post(path: string, body: object, token = ''): Promise<Record<string, string>> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as Record<string, string>;
}

const { access_token } = await post('/auth/register', { email: `${randomUUID()}@example.com`, password: randomUUID() });
const { key } = await post('/auth/api-keys', { name: 'example' }, access_token);
const { id } = await post('/sessions', { tools_enabled: ['calculator'] }, key);

const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: key });
const stream = await client.chat.completions.create({
  model: String(id),
  messages: [{ role: 'user', content: 'What is 17 * 23?' }],
  stream: true,
});
for await (const chunk of stream) process.stdout.write(chunk.choices[0]?.delta.content ?? '');
console.log();
