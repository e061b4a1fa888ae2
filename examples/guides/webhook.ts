import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Run } from 'agentcore/client';
import { Webhook } from 'standardwebhooks';
import { admin } from './connect.js';

const webhook = new Webhook(process.env.WEBHOOK_SECRET!);

const receiver = createServer(async (request, response) => {
  try {
    const event = webhook.verify(await text(request), request.headers as Record<string, string>);
    const { type, data } = event as { type: string; data: Run };
    console.log(type, data.final_answer);
    response.writeHead(204).end();
    receiver.close(); // A real one stays up.
  } catch {
    response.writeHead(401).end();
  }
}).listen(Number(process.env.SHOP_PORT ?? 8100), '127.0.0.1');

await admin.agents.run('support', { message: 'What is 6 * 7?' });
