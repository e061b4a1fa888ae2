// Plays the three parts in turn: the team's backend, a customer's browser, and you as their staff.
import { createInterface } from 'node:readline';
import { AgentCore } from 'agentcore/client';
import { startShop } from './shop.js';

const { AGENTCORE_URL: url = 'http://127.0.0.1:8000', AGENTCORE_KEY } = process.env;
const ADMIN = { email: 'admin@example.com', password: 'only for this example' };

/** The first account of an empty database is its admin. */
async function signInAsAdmin(): Promise<string> {
  const { auth } = new AgentCore({ url });
  return (await auth.logIn(ADMIN).catch(() => auth.register(ADMIN))).access_token;
}

const shop = await startShop();
const terminal = createInterface({ input: process.stdin });
const lines = terminal[Symbol.asyncIterator]();

// The team's backend has signed its customer in, and hands their browser a token.
const admin = new AgentCore({ url, token: AGENTCORE_KEY ?? (await signInAsAdmin()) });
const { access_token } = await admin.endUsers.createToken('customer-17', { name: 'Ada' });

// The browser talks to the agent directly.
const customer = new AgentCore({ url, token: access_token });
const message = process.argv[2] ?? 'Please refund $80 for order A-1001.';
const session = await customer.sessions.create({ agent: 'support' });
const { run_id } = await customer.runs.create(session.id, { message });
console.log(`Customer:  ${message}`);

// Whenever the run waits for them, staff look in their inbox.
for await (const { event } of customer.runs.stream(run_id)) {
  if (event !== 'needs_approval') continue;
  const inbox = await admin.approvals.list({ status: 'pending' });
  for (const approval of inbox.items.filter((pending) => pending.run_id === run_id)) {
    console.log(`Inbox:     ${approval.end_user} wants ${approval.name} ${JSON.stringify(approval.arguments)}`);
    console.log('           Type "yes" to approve, or a reason to deny:');
    const answer = String((await lines.next()).value ?? '').trim();
    const decision = answer.toLowerCase() === 'yes' ? { approved: true } : { approved: false, reason: answer };
    await admin.approvals.decide(run_id, approval.call_id, decision);
  }
}

const run = await customer.runs.get(run_id);
console.log(`Agent:     ${run.final_answer ?? run.question ?? `(${run.error?.code ?? run.status})`}`);
terminal.close();
shop.close().closeAllConnections();
