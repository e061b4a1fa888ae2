import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { admin } from './connect.js';

const service = createServer(async (request, response) => {
  const callbackUrl = String(request.headers['x-agentcore-callback-url']);
  response.writeHead(202).end();
  await sleep(500); // Or some days. Keep the address with your job.
  await fetch(callbackUrl, { method: 'POST', body: JSON.stringify({ result: 'Invoice INV-2041 is ready.' }) });
}).listen(Number(process.env.SHOP_PORT ?? 8100), '127.0.0.1');

console.log((await admin.agents.run('support', { message: 'Make my invoice.' })).final_answer);
service.close();
