import { customer } from './connect.js';

const session = await customer.sessions.create({ agent: 'support' });
const { run_id } = await customer.runs.create(session.id, { message: 'Let me pick a date.' });

for await (const { event, data } of customer.runs.stream(run_id)) {
  if (event === 'waiting' && data.payload.for === 'client') {
    await customer.runs.sendResult(run_id, data.payload.call_id, { result: 'Friday' });
  }
  if (event === 'final_answer') console.log(data.payload.content);
}
