import { callTool, say, testAgent } from 'agentcore/testing';
import config from './scripts.config.js';

const code = `
  const stale = (await tools.list_tickets({})).filter(({ days }) => days > 90);
  await Promise.all(stale.map(({ id }) => tools.close_ticket({ id })));
  return { closed: stale.length };`;

const tickets = Array.from({ length: 100 }, (_, days) => ({ id: `T-${days}`, days }));
const chat = await testAgent(config, 'clerk', {
  model: [callTool('run_code', { code }), say('Done.')],
  tools: { list_tickets: () => tickets, close_ticket: () => 'Closed.' },
});
const { calls } = await chat.send('Close the stale tickets.');
console.log(calls.find(({ name }) => name === 'run_code')?.result);
