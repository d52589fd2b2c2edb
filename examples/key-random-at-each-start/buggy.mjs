// Charges the customer's card for each order.
import { randomUUID } from 'node:crypto';
import { Kafka, logLevel } from 'kafkajs';

// The bug: the key is the same for each retry, but only until the service restarts.
const keyPrefix = randomUUID();
const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'payments' });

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
    await charge(order, `${keyPrefix}-${order}`);
  },
});
