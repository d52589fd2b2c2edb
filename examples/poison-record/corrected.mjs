// Writes an invoice for each order.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const producer = kafka.producer();
const consumer = kafka.consumer({ groupId: 'billing' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

function route({ value }) {
  try {
    return { topic: 'invoices', value: JSON.stringify({ due: JSON.parse(value).total }) };
  } catch {
    return { topic: 'dead-letters', value };
  }
}

await producer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const { topic, value } = route(message);
    await producer.send({ topic, messages: [{ key: message.key, value }] });
  },
});
