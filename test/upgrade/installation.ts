// What the recorded release and the present build are both started with.
import type { Client } from '../support/client.js';
import type { Json } from '../support/json.js';

export const EMAIL = 'ada@example.com';

export const SETTINGS = {
  JWT_SECRET: 'only-for-the-recorded-test-database',
  JWT_ACCESS_TOKEN_EXPIRE_DAYS: '36500',
  EMBEDDING_MODEL: 'none',
  RUN_LEASE: '2',
};

export function configOf(outside: { url: string }) {
  const tool = (name: string) => ({ description: name, url: `${outside.url}/${name}` });
  return {
    httpTools: { charge: tool('charge'), refund: { ...tool('refund'), approval: true } },
    knowledge: { help: {} },
  };
}

export const KEYED_MESSAGE = 'Say "once",\n\tplease: é \\ \u0001';
const ROWS = Array.from({ length: 150 }, (_, index) => `| item${index} | ${index} |`).join('\n');
export const FEES = `## Premium\n\n<!-- Staff may waive it. -->\n\n| Item | Fee |\n| --- | --- |\n${ROWS}`;

export async function submitKeyed(user: Client, session: string): Promise<Json> {
  const request = user.request('post', `/sessions/${session}/run`, { message: KEYED_MESSAGE, max_iterations: 3 });
  return (await request.set('Idempotency-Key', 'once').expect(202)).body;
}
