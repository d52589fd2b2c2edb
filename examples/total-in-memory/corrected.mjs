// Publishes the running total of all orders.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const producer = kafka.producer();
const consumer = kafka.consumer({ groupId: 'revenue' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

// By offset, since an order may come twice.
const amounts = new Map();

await producer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  // Nothing is committed, so each start rebuilds the total from the first order on.
  autoCommit: false,
  async eachMessage({ message }) {
    amounts.set(message.offset, JSON.parse(message.value).total);
    const upToHere = [...amounts].filter(([offset]) => Number(offset) <= Number(message.offset));
    const total = upToHere.reduce((sum, [, amount]) => sum + amount, 0);
    await producer.send({ topic: 'totals', messages: [{ key: message.key, value: String(total) }] });
  },
});
