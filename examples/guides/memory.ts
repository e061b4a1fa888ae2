import { admin, customer } from './connect.js';

await admin.agents.run('support', { message: 'Remember that I keep bees.', end_user: 'customer-17' });

for (const { id, content } of (await customer.memory.search({ q: 'bees' })).items) {
  console.log(content);
  await customer.memory.delete(id);
}
