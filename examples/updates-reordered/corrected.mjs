// Keeps each order's status in a web service.
import { Kafka, logLevel } from 'kafkajs';

const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'status' });
// kafkajs stops a consumer for good on some errors. The supervisor then has to start the service again.
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

async function save({ key, value, offset }) {
  const response = await fetch(`${process.env.STATUS_URL}/orders/${key}?version=${offset}`, {
    method: 'PUT',
    body: value,
  });
  if (!response.ok) throw new Error(`Saving order ${key} failed with ${response.status}`);
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  // The service keeps the highest version. That also stops an instance that wakes from a pause with an old update.
  eachBatch: ({ batch }) => Promise.all(batch.messages.map(save)),
});
