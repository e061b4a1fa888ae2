import { AgentCore } from 'agentcore/client';
import { admin, url } from './connect.js';

await admin.tenants.put('acme', { name: 'Acme', monthly_tokens: 5_000_000 });
await admin.endUsers.createToken('employee-1', { tenant: 'acme' });
await admin.endUsers.createToken('employee-2', { tenant: 'globex' });

const grace = { email: 'grace@acme.example', password: 'only for this example' };
await admin.users.create({ ...grace, role: 'admin', tenant: 'acme' });

const acme = new AgentCore({ url, token: (await admin.auth.logIn(grace)).access_token });
console.log(
  'Grace sees',
  (await acme.endUsers.list()).items.map(({ id }) => id),
);
