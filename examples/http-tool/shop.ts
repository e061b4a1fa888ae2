// The tool's side: any HTTP server will do. This one has two made-up orders, kept in memory.
import express from 'express';

const { SHOP_KEY } = process.env;
if (!SHOP_KEY) {
  console.error('Set SHOP_KEY, to the value that AgentCore has.');
  process.exit(1);
}

const refundable = new Map([
  ['A-1001', '$40.00'],
  ['A-1002', '$12.50'],
]);

express()
  .post('/refunds', express.json(), (request, response) => {
    if (request.get('Authorization') !== `Bearer ${SHOP_KEY}`) return response.status(401).send('Wrong key.');
    const { order_id } = request.body as { order_id: string };
    const amount = refundable.get(order_id);
    // The model reads an error's body too, so it says what is wrong.
    if (!amount) return response.status(404).send('There is no such order, or it is already refunded.');
    refundable.delete(order_id);
    console.log(`Refunded ${order_id}, for the call ${request.get('Idempotency-Key')}`);
    return response.json({ order_id, refunded: amount });
  })
  .listen(8100, '127.0.0.1', (error) => {
    if (error) throw error;
    console.log('The shop is at http://127.0.0.1:8100');
  });
