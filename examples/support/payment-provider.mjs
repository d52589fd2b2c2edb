import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A web service that charges an order at each `POST /charges`, unless it has seen the idempotency key. */
export async function startPaymentProvider() {
  const [orders, keys] = [[], new Set()];
  const server = createServer(async (request, response) => {
    const { order } = await json(request);
    const key = request.headers['idempotency-key'];
    if (key === undefined || !keys.has(key)) orders.push(order);
    keys.add(key);
    response.writeHead(201).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    charged: () => orders,
    reset() {
      orders.length = 0;
      keys.clear();
    },
  };
}
