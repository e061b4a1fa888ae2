import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { url } from './connect.js';

const headers = { Authorization: `Bearer ${process.env.AGENTCORE_KEY}` };
const client = new Client({ name: 'example', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));

const { content } = await client.callTool({ name: 'support', arguments: { message: 'What is 17 * 23?' } });
console.log(content);
await client.close();
