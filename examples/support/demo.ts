// Plays the three parts in turn: the team's backend, a customer's browser, and you as their staff.
import { createInterface } from 'node:readline';
import { AgentCore } from 'agentcore/client';
import { admin, url } from './admin.js';
import { startShop } from './shop.js';

const MESSAGES = [
  'How long does delivery take?',
  'Please refund $80 for order A-1001.',
  'Let me pick a date for the kettle to be collected.',
];

const shop = await startShop();
const terminal = createInterface({ input: process.stdin });
const lines = terminal[Symbol.asyncIterator]();

// The team's backend has signed its customer in, and hands their browser a token.
const { access_token } = await admin.endUsers.createToken('customer-17', {
  name: 'Ada',
  private: { brand: 'hearth', refund_limit: 50 },
});

// The browser talks to the agent directly.
const customer = new AgentCore({ url, token: access_token });
const session = await customer.sessions.create({ agent: 'support' });

async function ask(question: string): Promise<string> {
  console.log(`           ${question}`);
  return String((await lines.next()).value ?? '').trim();
}

async function showReply(runId: string): Promise<void> {
  for await (const frame of customer.runs.stream(runId)) {
    if (frame.event !== 'waiting' || frame.data.payload.for !== 'client') continue;
    const day = await ask('The page shows a calendar. Type a day:');
    await customer.runs.sendResult(runId, frame.data.payload.call_id, { result: { day } });
  }
  const run = await customer.runs.get(runId);
  console.log(`Agent:     ${run.final_answer ?? run.question ?? `(${run.error?.code ?? run.status})`}`);
  for (const { ref, title, url } of run.citations) console.log(`           [${ref}] ${title}, ${url}`);
}

// A large refund waits for staff in the background, so the customer goes on chatting.
for (const message of process.argv.length > 2 ? process.argv.slice(2) : MESSAGES) {
  console.log(`Customer:  ${message}`);
  await showReply((await customer.runs.create(session.id, { message })).run_id);
}

// Later, staff look in their inbox.
const events = customer.sessions.events(session.id)[Symbol.asyncIterator]();
await events.next();
const inbox = await admin.approvals.list({ status: 'pending' });
for (const approval of inbox.items.filter(({ session_id }) => session_id === session.id)) {
  console.log(`Inbox:     ${approval.end_user} wants ${approval.name} ${JSON.stringify(approval.arguments)}`);
  const answer = await ask('Type "yes" to approve, or a reason to deny:');
  const decision = answer.toLowerCase() === 'yes' ? { approved: true } : { approved: false, reason: answer };
  await admin.approvals.decide(approval.run_id, approval.call_id, decision);

  // The outcome starts a run, which the open chat learns of.
  for (let next = await events.next(); !next.done; next = await events.next()) {
    if (next.value.event !== 'run' || next.value.data.status !== 'running') continue;
    await showReply(next.value.data.run_id);
    break;
  }
}
await events.return?.();
terminal.close();
shop.close().closeAllConnections();
