import { Kafka, logLevel } from 'kafkajs';

export const topics = { orders: {}, invoices: {} };

export const connect = (brokers: string[]) => new Kafka({ brokers, logLevel: logLevel.NOTHING });

/** Writes an invoice for each order, at least once. */
export async function startBilling(brokers: string[], { fromBeginning = true } = {}) {
  const client = connect(brokers);
  const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  await producer.connect();
  await consumer.subscribe({ topics: ['orders'], fromBeginning });
  await consumer.run({
    async eachMessage({ message: { key, value } }) {
      await producer.send({ topic: 'invoices', messages: [{ key, value, headers: { order: String(key) } }] });
    },
  });
  return consumer;
}
