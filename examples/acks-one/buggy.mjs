// Writes an invoice for each order.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const producer = kafka.producer();
const consumer = kafka.consumer({ groupId: 'billing' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

await producer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    // The bug: the leader answers before any follower has the invoice.
    await producer.send({ acks: 1, topic: 'invoices', messages: [{ key: message.key, value: message.value }] });
  },
});
