import { admin } from './connect.js';

for (const end_user of ['customer-17', 'customer-18']) {
  const run = await admin.agents.run('support', { message: 'Find order A-1001.', end_user });
  console.log(end_user, run.final_answer);
}
