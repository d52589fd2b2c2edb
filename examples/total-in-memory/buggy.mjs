// Publishes the running total of all orders.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const producer = kafka.producer();
const consumer = kafka.consumer({ groupId: 'revenue' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

// The bug: a new start begins at 0, but reads on from the committed offset.
let total = 0;

await producer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    total += JSON.parse(message.value).total;
    await producer.send({ topic: 'totals', messages: [{ key: message.key, value: String(total) }] });
  },
});
