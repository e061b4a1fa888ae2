import { z } from 'zod';

/** What the refund tool has paid. */
export const refunds: { id: string; amount: number }[] = [];

const orderId = z.string().describe('Such as A-1001.');

/** Agents with default settings, as the README makes them. */
export const SHOP = {
  codeTools: [
    {
      name: 'find_order',
      description: 'Find an order by its id.',
      parameters: z.object({ id: orderId }),
      idempotent: true,
      run: ({ id }) => (id === 'A-1002' ? { item: 'Kettle', price: 45, state: 'lost' } : 'There is no such order.'),
    },
    {
      name: 'refund_order',
      description: 'Refund an amount of an order.',
      parameters: z.object({ id: orderId, amount: z.number() }),
      approval: true,
      run: (refund) => (refunds.push(refund), 'Refunded.'),
    },
  ],
  agents: {
    support: { prompt: "Help the shop's customers.", tools: ['find_order', 'refund_order'] },
    counter: { tools: ['calculator'] },
    keeper: { tools: ['remember_fact'] },
    talker: {},
  },
};
