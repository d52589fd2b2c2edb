// Charges the customer's card for each order.
import Redis from 'ioredis';
import { Kafka, logLevel } from 'kafkajs';

const redis = new Redis(process.env.REDIS_URL);
const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'payments' });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

async function charge(order, key) {
  const headers = { 'content-type': 'application/json', 'idempotency-key': key };
  const response = await fetch(`${process.env.PAY_URL}/charges`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ order }),
  });
  if (!response.ok) throw new Error(`Charging order ${order} failed with ${response.status}`);
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const order = String(message.key);
    if (await redis.exists(`paid:${order}`)) return;
    // The mark only saves work. It is the key that makes a second attempt harmless.
    await charge(order, `order-${order}`);
    await redis.set(`paid:${order}`, '1');
  },
});
