import { consumer, producer } from './kafka.mjs';
import { bill } from './orders.mjs';

await producer.connect();
await consumer.connect();
await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({ eachMessage: ({ message }) => bill(message) });

process.once('SIGTERM', async () => {
  await consumer.disconnect();
  await producer.disconnect();
});
