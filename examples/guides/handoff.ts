import { admin, customer } from './connect.js';

await admin.agents.run('support', { message: 'I will call my lawyer.', end_user: 'customer-17' });

for (const { id, handoff_reason } of (await admin.sessions.list({ mode: 'human' })).items) {
  console.log('Waiting:', handoff_reason);
  await admin.sessions.reply(id, { text: 'How can I put this right?' });
  await admin.sessions.release(id);
  for (const { author, content } of (await customer.sessions.messages(id)).items) console.log(author, content);
}
