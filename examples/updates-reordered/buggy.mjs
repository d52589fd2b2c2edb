// Keeps each order's status in a web service.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'status' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

async function save({ key, value }) {
  const response = await fetch(`${process.env.STATUS_URL}/orders/${key}`, { method: 'PUT', body: value });
  if (!response.ok) throw new Error(`Saving order ${key} failed with ${response.status}`);
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  // The bug: two updates of one order are under way together, and the older may land last.
  eachBatch: ({ batch }) => Promise.all(batch.messages.map(save)),
});
