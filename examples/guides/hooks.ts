import { admin } from './connect.js';

const end_user = { id: 'customer-17', private: { brand: 'Hearth', refund_limit: 50 } };

for (const message of ['Write a poem.', 'Refund 20.', 'Refund 900.']) {
  console.log(message, '→', (await admin.agents.run('support', { message, end_user })).final_answer);
}
