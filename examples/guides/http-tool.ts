import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { admin } from './connect.js';

const shop = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${process.env.SHOP_KEY}`) return response.writeHead(401).end();
  const { id } = (await json(request)) as { id: string };
  const customer = decodeURIComponent(String(request.headers['x-agentcore-end-user']));
  response.end(`${id} of ${customer} has shipped.`);
}).listen(Number(process.env.SHOP_PORT ?? 8100), '127.0.0.1');

const run = await admin.agents.run('support', { message: 'Find order A-1001.', end_user: 'customer-17' });
console.log(run.final_answer);
shop.close();
