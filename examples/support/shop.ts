// The team's own service. Any HTTP server will do; this one has three made-up orders, kept in memory.
import { once } from 'node:events';
import type { Server } from 'node:http';
import express, { type Request } from 'express';

const { SHOP_KEY = 'example-shop-key', SHOP_PORT = '8100' } = process.env;

const orders = [
  { order_id: 'A-1001', customer: 'customer-17', item: 'Kettle', paid: 80, refunded: 0 },
  { order_id: 'A-1002', customer: 'customer-17', item: 'Tea towel', paid: 12.5, refunded: 0 },
  { order_id: 'A-1003', customer: 'customer-18', item: 'Toaster', paid: 45, refunded: 0 },
];

/** `customer` is bound to the end user's id, so no words of theirs can reach another's order. */
function orderOf({ body }: Request): (typeof orders)[number] | undefined {
  const { order_id, customer } = body as { order_id: string; customer: string };
  return orders.find((order) => order.order_id === order_id && order.customer === customer);
}

export async function startShop(): Promise<Server> {
  const server = express()
    .use(express.json(), (request, response, next) => {
      if (request.get('Authorization') === `Bearer ${SHOP_KEY}`) next();
      else response.status(401).send('Wrong key.');
    })
    .post('/orders', (request, response) => {
      const order = orderOf(request);
      // The model reads an error's body too, so it says what is wrong.
      return order ? response.json(order) : response.status(404).send('This customer has no such order.');
    })
    .post('/cancellations', (request, response) => {
      const order = orderOf(request);
      if (!order) return response.status(404).send('This customer has no such order.');
      orders.splice(orders.indexOf(order), 1);
      console.log(`Shop:      cancelled ${order.order_id}`);
      return response.send(`Cancelled order ${order.order_id}.`);
    })
    .post('/refunds', (request, response) => {
      const order = orderOf(request);
      const { amount } = request.body as { amount: number };
      if (!order) return response.status(404).send('This customer has no such order.');
      if (order.refunded + amount > order.paid)
        return response.status(422).send('That is more than is left to refund.');
      order.refunded += amount;
      console.log(`Shop:      refunded $${amount} of ${order.order_id}`);
      return response.send(`Refunded $${amount} of order ${order.order_id}.`);
    })
    .listen(Number(SHOP_PORT), '127.0.0.1');
  await once(server, 'listening');
  return server;
}
