import { readFileSync } from 'node:fs';
import { defineConfig } from 'agentcore';

const PROMPT = readFileSync(new URL('prompt.md', import.meta.url), 'utf8');
const BRANDS: Record<string, string> = {
  hearth: 'You speak for Hearth, a small kitchen shop. Be warm.',
  steel: 'You speak for Steel, which supplies restaurants. Be brisk.',
};
const USUAL_REFUND_LIMIT = 50;

// A real shop would ask a small model here.
const OFF_TOPIC = /\b(homework|essay|poem|election|lottery|crypto)\b/i;

const shop = (path: string): { url: string; headers: Record<string, string> } => ({
  url: `http://127.0.0.1:\${SHOP_PORT:-8100}${path}`,
  headers: { Authorization: 'Bearer ${SHOP_KEY:-example-shop-key}' },
});
const ORDER = { order_id: { type: 'string' }, customer: { type: 'string' } };

export default defineConfig({
  redact: ['card_numbers'],
  agents: {
    support: {
      description: 'Helps customers with their orders.',
      // `private` comes from the token that the shop's backend made, so a customer can't choose it.
      prompt: ({ endUser }) => `${BRANDS[String(endUser?.private.brand)] ?? BRANDS.hearth}\n\n${PROMPT}`,
      tools: ['find_order', 'refund_order', 'cancel_order', 'pick_date'],
      knowledge: ['help'],
      grounding: 'verified',
      public: true,
      handoff: true,
      dailyTokensPerUser: 200_000,
      hooks: {
        message: ({ text }) => (OFF_TOPIC.test(text) ? { reply: 'I can only help with your orders.' } : undefined),
      },
    },
  },
  knowledge: { help: { description: "The shop's rules for delivery and returns." } },
  clientTools: {
    pick_date: { description: 'Show a calendar, in which the customer picks the day for a parcel to be collected.' },
  },
  httpTools: {
    find_order: {
      description: "Find one of the customer's orders.",
      ...shop('/orders'),
      parameters: { type: 'object', properties: ORDER, required: ['order_id', 'customer'] },
      idempotent: true,
      bind: { customer: 'end_user.id' },
      visible: true,
    },
    cancel_order: {
      description: "Cancel one of the customer's orders. They are asked to confirm it.",
      ...shop('/cancellations'),
      parameters: { type: 'object', properties: ORDER, required: ['order_id', 'customer'] },
      bind: { customer: 'end_user.id' },
      approval: true,
      approver: 'user',
    },
    refund_order: {
      description: 'Refund an amount of an order, in dollars.',
      ...shop('/refunds'),
      parameters: {
        type: 'object',
        properties: { ...ORDER, amount: { type: 'number', exclusiveMinimum: 0 } },
        required: ['order_id', 'amount', 'customer'],
      },
      bind: { customer: 'end_user.id' },
      approval: ({ amount }, { endUser }) => amount > (endUser?.private.refund_limit ?? USUAL_REFUND_LIMIT),
      background: true,
    },
  },
});
