// Charges the customer's card for each order.
import { setTimeout } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'payments' });

async function charge(order) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${process.env.PAY_URL}/charges`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ order }),
  });
  if (!response.ok) throw new Error(`Charging order ${order} failed with ${response.status}`);
}

async function withRetries(attempt) {
  for (let left = 3; ; left--) {
    try {
      return await attempt();
    } catch (error) {
      if (left === 0) throw error;
      await setTimeout(1000);
    }
  }
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const order = String(message.key);
    // The bug: a call that fails may have been applied, and the provider cannot tell a retry from a new payment.
    await withRetries(() => charge(order));
  },
});
