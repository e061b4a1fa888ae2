import { callTool, say, testAgent } from 'agentcore/testing';
import config from './grounding.config.js';

const notify = 'ada@example.com';
const chat = await testAgent(config, 'support', {
  model: [
    callTool('refund', { payment: 'PAY-88231', notify, grounding: 'user' }), // Two digits are swapped.
    callTool('refund', { payment: 'PAY-88213', notify, grounding: 'user' }),
    say('PAY-88213 is refunded.'),
  ],
});
const { calls } = await chat.send('Refund PAY-88213, and confirm to ada@example.com.');
for (const call of calls) console.log(call.arguments?.payment, call.error ?? call.result);
