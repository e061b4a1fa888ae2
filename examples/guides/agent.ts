import { customer } from './connect.js';

const session = await customer.sessions.create({ agent: 'support' });
const { run_id } = await customer.runs.create(session.id, { message: 'What is 17 * 23?' });

for await (const { event, data } of customer.runs.stream(run_id)) {
  if (event === 'tool_call') console.log('Calling', data.payload.name);
  if (event === 'final_answer') console.log(data.payload.content);
  if (event === 'done') console.log(data.status);
}
