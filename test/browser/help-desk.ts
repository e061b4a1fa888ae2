// A shop whose agent can fetch a person, for the tests of the desk and the inbox.
import { afterEach } from '@jest/globals';
import type { Page } from 'playwright-core';
import type { Json } from '../support/json.js';
import { callTool, type Reply, say } from '../support/model/index.js';
import { useBrowser } from './use-browser.js';

function configWith(url: string): Json {
  const properties = { order: { type: 'string' }, amount: { type: 'number' }, customer: { type: 'string' } };
  const tool = { url: `${url}/act`, parameters: { type: 'object', properties }, approval: true };
  return {
    httpTools: {
      refund: { ...tool, description: 'Refund a payment.' },
      replace: { ...tool, description: 'Send a replacement.' },
      cancel_order: { ...tool, description: 'Cancel an order.' },
    },
    tools: {
      refund: { bind: { customer: 'end_user.id' } },
      replace: { background: true },
      cancel_order: { approver: 'user' },
    },
    agents: {
      support: {
        public: true,
        visitors: true,
        dailyTokens: 1_000_000,
        handoff: true,
        onBusy: 'steer',
        tools: ['refund', 'replace', 'cancel_order'],
      },
    },
  };
}

export const cardOf = (page: Page, hasText: string) =>
  page.getByRole('region', { name: /^Approval of/ }).filter({ hasText });

export function useHelpDesk() {
  const visit = useBrowser({ config: configWith });
  const { admin } = visit;
  const { model, outside } = visit.sandbox;
  let customers = 0;

  // So that each test begins with nothing that waits.
  afterEach(async () => {
    for (const { id } of await admin.get('/sessions?mode=human'))
      await admin.request('post', `/sessions/${id}/release`);
    for (const { run_id } of await admin.get('/approvals')) await admin.request('delete', `/runs/${run_id}`);
  });

  async function conversation(name: string) {
    const endUser = `customer-${++customers}`;
    const customer = await visit.newEndUser(endUser, { name });
    const id = await customer.newSessionWith('support', { name: 'A broken grinder' });
    const ask = (message: string, ...replies: Reply[]) => customer.submit(id, model.on(message, ...replies));
    return { customer, endUser, id, path: `sessions/${id}`, ask };
  }

  async function handedOver(name: string, message: string, reason: string) {
    const made = await conversation(name);
    await admin.ended(await made.ask(message, callTool('hand_off', { reason }), say('I will fetch a colleague.')));
    return made;
  }

  /** A conversation whose run waits on this call. `address` is where it is decided. */
  async function parked(name: string, tool: string, values: Json, ...later: Reply[]) {
    outside.on('POST /act', () => ({ body: 'Done.' }));
    const made = await conversation(name);
    const runId = await made.ask(`Please see to ${values.order}.`, callTool(tool, values), ...later, say('All done.'));
    return { ...made, runId, address: await admin.parked(runId) };
  }

  return { visit, admin, model, outside, conversation, handedOver, parked };
}
