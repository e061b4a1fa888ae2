// Plays the three parts in turn: the team's backend, a customer's browser, and you as their staff.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { startShop } from './shop.js';

interface Status {
  status: string;
  final_answer: string | null;
  question: string | null;
  error: { code: string } | null;
  completed_at: string | null;
}

interface Approval {
  run_id: string;
  call_id: string;
  end_user: string;
  name: string;
  arguments: object;
}

const { AGENTCORE_URL = 'http://127.0.0.1:8000', AGENTCORE_KEY } = process.env;
const ADMIN = { email: 'admin@example.com', password: 'only for this example' };

async function call<T>(token: string, path: string, body?: object): Promise<T> {
  const headers = { 'Content-Type': 'application/json', Authorization: `Bearer ${token}` };
  const response = await fetch(AGENTCORE_URL + path, {
    method: body ? 'POST' : 'GET',
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
  return (response.status === 204 ? undefined : await response.json()) as T;
}

async function tokenFrom(token: string, path: string, body: object): Promise<string> {
  return (await call<{ access_token: string }>(token, path, body)).access_token;
}

/** The first account of an empty database is its admin. */
function signInAsAdmin(): Promise<string> {
  const logIn = { username: ADMIN.email, password: ADMIN.password };
  return tokenFrom('', '/auth/token', logIn).catch(() => tokenFrom('', '/auth/register', ADMIN));
}

const shop = await startShop();
const terminal = createInterface({ input: process.stdin });
const lines = terminal[Symbol.asyncIterator]();

// The team's backend has signed its customer in, and hands their browser a token.
const admin = AGENTCORE_KEY ?? (await signInAsAdmin());
const customer = await tokenFrom(admin, '/end-users/customer-17/token', { name: 'Ada' });

// The browser talks to the agent directly.
const message = process.argv[2] ?? 'Please refund $80 for order A-1001.';
const session = await call<{ id: string }>(customer, '/sessions', { agent: 'support' });
const { run_id } = await call<{ run_id: string }>(customer, `/sessions/${session.id}/run`, { message });
console.log(`Customer:  ${message}`);

// Staff watch their inbox.
let run: Status;
do {
  await sleep(300);
  for (const approval of await call<Approval[]>(admin, '/approvals?status=pending')) {
    if (approval.run_id !== run_id) continue;
    console.log(`Inbox:     ${approval.end_user} wants ${approval.name} ${JSON.stringify(approval.arguments)}`);
    console.log('           Type "yes" to approve, or a reason to deny:');
    const answer = String((await lines.next()).value ?? '').trim();
    const decision = answer.toLowerCase() === 'yes' ? { approved: true } : { approved: false, reason: answer };
    await call(admin, `/runs/${run_id}/approvals/${approval.call_id}`, decision);
  }
  run = await call<Status>(customer, `/runs/${run_id}/status`);
} while (!run.completed_at);

console.log(`Agent:     ${run.final_answer ?? run.question ?? `(${run.error?.code ?? run.status})`}`);
terminal.close();
shop.close().closeAllConnections();
