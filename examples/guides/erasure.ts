import { admin } from './connect.js';

await admin.agents.run('support', { message: 'Hello.', end_user: 'customer-99' });

console.log(Object.keys(await admin.endUsers.export('customer-99')).join(', '));
await admin.endUsers.delete('customer-99');
