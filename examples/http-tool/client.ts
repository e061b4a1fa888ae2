// The application's side: sends a message, prints the run's steps, and asks you about each call that needs approval.
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

interface Step {
  step_type: string;
  payload: { call_id?: string };
}

const API = process.env.AGENTCORE_URL ?? 'http://127.0.0.1:8000';
const ENDINGS = ['final_answer', 'needs_input', 'run_failed', 'run_cancelled'];
const headers = new Headers({ 'Content-Type': 'application/json' });

async function call<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(API + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
  return (response.status === 204 ? undefined : await response.json()) as T;
}

const account = { email: `${randomUUID()}@example.com`, password: randomUUID() };
const { access_token } = await call<{ access_token: string }>('/auth/register', account);
headers.set('Authorization', `Bearer ${access_token}`);

const session = await call<{ id: string }>('/sessions', { name: 'Refunds', tools_enabled: ['refund_order'] });
const message = process.argv[2] ?? 'Please refund order A-1001.';
const { run_id } = await call<{ run_id: string }>(`/sessions/${session.id}/run`, { message });

const terminal = createInterface({ input: process.stdin });
const lines = terminal[Symbol.asyncIterator]();
let steps: Step[] = [];
while (!ENDINGS.includes(steps.at(-1)?.step_type ?? '')) {
  await sleep(300);
  const seen = steps.length;
  steps = await call<Step[]>(`/runs/${run_id}/steps`);
  for (const { step_type, payload } of steps.slice(seen)) {
    console.log(step_type.padEnd(15), JSON.stringify(payload));
    if (step_type !== 'needs_approval') continue;
    console.log('Type "yes" to approve, or a reason to deny:');
    const answer = String((await lines.next()).value ?? '').trim();
    const decision = answer.toLowerCase() === 'yes' ? { approved: true } : { approved: false, reason: answer };
    await call(`/runs/${run_id}/approvals/${payload.call_id}`, decision);
  }
}
terminal.close();
