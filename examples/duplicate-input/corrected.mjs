// Charges the customer's card for each order.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'payments' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const order = String(message.key);
    // The order's own id is the same in each copy.
    const headers = { 'content-type': 'application/json', 'idempotency-key': `order-${order}` };
    const response = await fetch(`${process.env.PAY_URL}/charges`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ order }),
    });
    if (!response.ok) throw new Error(`Charging order ${order} failed with ${response.status}`);
  },
});
