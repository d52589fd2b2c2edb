// Writes an invoice for each order.
import { setTimeout } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const producer = kafka.producer();
const consumer = kafka.consumer({ groupId: 'billing' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

process.once('SIGTERM', async () => {
  // Lets the load balancer notice first. Then kafkajs finishes the record in hand, and commits only that far.
  await setTimeout(2000);
  await consumer.disconnect();
  process.exit(0);
});

await producer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    await producer.send({ topic: 'invoices', messages: [{ key: message.key, value: message.value }] });
  },
});
