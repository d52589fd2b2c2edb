// Charges the customer's card for each order.
import { setTimeout } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'payments' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

async function charge(order) {
  const headers = { 'content-type': 'application/json', 'idempotency-key': `order-${order}` };
  const request = { method: 'POST', headers, body: JSON.stringify({ order }) };
  for (let attempt = 1; attempt <= 3; attempt++) {
    const response = await fetch(`${process.env.PAY_URL}/charges`, request).catch(() => undefined);
    if (response?.ok) return;
    await setTimeout(1000 * attempt);
  }
  // The order stays uncommitted, and comes again.
  throw new Error(`Charging order ${order} failed three times`);
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  eachMessage: ({ message }) => charge(String(message.key)),
});
