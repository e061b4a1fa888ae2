import { admin, customer } from './connect.js';

const first = await admin.agents.run('support', { message: 'What is 2 + 2?', end_user: 'customer-17' });
await customer.runs.create(first.session_id, { message: 'What is 2 + 3?', replace_from: first.run_id });

const [edited] = (await customer.sessions.messages(first.session_id)).items;
console.log(edited?.content);
