// Sets two companies up, and serves a chat page for an employee of each, beside the tracker in which they have accounts.
import express from 'express';
import { admin, url } from '../support/admin.js';
import { createProvider } from './oauth-provider.js';

const { PAGE_PORT = '8201', TRACKER_PORT = '8200' } = process.env;
const HOLIDAYS: Record<string, number> = { acme: 25, globex: 30 };

const provider = createProvider(`http://127.0.0.1:${TRACKER_PORT}`, `${url}/connections/callback`);
express()
  .post('/issues', express.json(), async (request, response) => {
    const account = await provider.accountOf(request);
    if (account) response.send(`Opened an issue about ${(request.body as { device: string }).device} as ${account}.`);
    else response.sendStatus(401);
  })
  .use((request, response) => provider.handle(request, response))
  .listen(Number(TRACKER_PORT), '127.0.0.1');

for (const [tenant, days] of Object.entries(HOLIDAYS)) {
  await admin.tenants.put(tenant, { monthly_tokens: 1_000_000 });
  await admin.knowledge.put(
    'handbook',
    'holidays',
    { title: 'Holidays', text: `You have ${days} days of holiday a year.` },
    { tenant },
  );
  const { items: accounts } = await admin.users.list({ tenant });
  if (!accounts.length)
    await admin.users.create({
      email: `staff@${tenant}.example`,
      password: 'only for this example',
      role: 'admin',
      tenant,
    });
}

const pages = express();
for (const tenant of Object.keys(HOLIDAYS)) {
  const widget = `<script src="${url}/widget.js" data-agent="helpdesk" data-token-url="/${tenant}/token"></script>`;
  pages.get(`/${tenant}`, (_, response) =>
    response.send(
      `<!doctype html><html lang="en"><title>${tenant}</title><main><h1>${tenant}</h1></main>${widget}</html>`,
    ),
  );
  // A real product takes both from its own sign-in. This id is one person in each company.
  pages.get(`/${tenant}/token`, async (_, response) =>
    response.json(await admin.endUsers.createToken('employee-1', { tenant })),
  );
}
pages.listen(Number(PAGE_PORT), '127.0.0.1', () =>
  console.log(`The pages are at http://127.0.0.1:${PAGE_PORT}/acme and /globex`),
);
