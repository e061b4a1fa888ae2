// A small shop's agents, for the tests of the pages that oversee them.
import type { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import type { Script } from '../support/model/model.server.js';
import type { Trace } from '../support/trace.js';
import { useBrowser } from './use-browser.js';

const SECRET = `whsec_${Buffer.alloc(32, 1).toString('base64')}`;
const parameters = { type: 'object' };

function configWith(url: string): Json {
  const owned = { type: 'object', properties: { customer: { type: 'string' } } };
  return {
    models: { 'scripted-chat': { price: { input: 100, output: 100 } } },
    httpTools: {
      find_order: { description: 'Find an order by its id.', url: `${url}/orders`, parameters: owned },
      refund: { description: 'Refund a payment.', url: `${url}/refund`, parameters, approval: true },
      replace: { description: 'Send a replacement.', url: `${url}/refund`, parameters, approval: true },
    },
    clientTools: { pick_date: { description: 'Let the customer pick a day.' } },
    tools: { find_order: { bind: { customer: 'end_user.id' } }, replace: { background: true } },
    knowledge: { help: { description: 'The help centre.' } },
    agents: {
      support: {
        description: 'Helps customers with their orders.',
        prompt: 'You help the customers of a coffee shop.\nLook an order up before you promise anything.',
        tools: ['find_order', 'refund', 'replace', 'pick_date'],
        agents: ['billing'],
        knowledge: ['help'],
        public: true,
      },
      billing: { description: 'Settles questions about payments.', tools: ['refund'], answers: 'verified' },
    },
    webhooks: [{ url: `${url}/hooks`, secret: SECRET, events: ['run.failed'] }],
  };
}

export function useShop() {
  // So that a delivery that has failed is tried again only when somebody asks.
  const visit = useBrowser({ config: configWith, settings: { WEBHOOK_RETRY_BASE: '3600' } });
  const { model, outside } = visit.sandbox;

  /** A customer's run, parked on a refund of which the order has a source and the coupon has none. */
  async function askRefund(id: string, name: string, order: string): Promise<string> {
    outside.on('POST /orders', () => ({ body: { order, item: 'Espresso grinder', paid: '1,249.00 EUR' } }));
    outside.on('POST /refund', () => ({ body: 'Refunded as RF-5520.' }));
    const customer = await visit.newEndUser(id, { name, attributes: { plan: 'gold' } });
    const script = model.on(
      `Order ${order} arrived broken. Can I have my money back?`,
      callTool('find_order', { order, thought: 'I need to know what was paid.' }),
      callTool('refund', { order, amount: 1249, coupon: 'SORRY-2500', thought: 'The grinder arrived broken.' }),
      say(`Order **${order}** is settled.`),
    );
    const runId = await customer.submit(await customer.newSessionWith('support', { name: 'A broken grinder' }), script);
    await customer.parked(runId);
    return runId;
  }

  /** A customer's run in a new session, as the admin sees it once it has ended. */
  async function talk(customer: Client, script: Script, status = 'completed'): Promise<Trace> {
    return visit.admin.ended(await customer.submit(await customer.newSessionWith('support'), script), status);
  }

  return { visit, model, outside, askRefund, talk };
}
