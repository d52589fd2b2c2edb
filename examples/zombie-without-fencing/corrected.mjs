import { Kafka, logLevel } from 'kafkajs';

/** Writes one invoice for each order, with its offset in the same transaction. Several instances run at once. */
export async function startBilling({ brokers }) {
  const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING });
  const admin = kafka.admin();
  const consumer = kafka.consumer({ groupId: 'billing' });
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  await admin.connect();
  await consumer.connect();
  await consumer.subscribe({ topic: 'orders', fromBeginning: true });

  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch: { topic, partition, messages } }) {
      // The id belongs to the partition, so beginning a transaction fences whoever had the partition before.
      const producer = kafka.producer({ transactionalId: `billing-${topic}-${partition}`, maxInFlightRequests: 1 });
      try {
        await producer.connect();
        const transaction = await producer.transaction();
        // A zombie can fence its successor too. Only offsets that are read after fencing tell what is left to do.
        const [{ partitions }] = await admin.fetchOffsets({ groupId: 'billing', topics: [topic] });
        const committed = Number(partitions.find((one) => one.partition === partition).offset);
        const orders = messages.filter(({ offset }) => Number(offset) >= committed);
        if (orders.length === 0) return await transaction.abort();

        const offset = String(Number(orders.at(-1).offset) + 1);
        await transaction.send({ topic: 'invoices', messages: orders.map(({ key, value }) => ({ key, value })) });
        await transaction.sendOffsets({
          consumerGroupId: 'billing',
          topics: [{ topic, partitions: [{ partition, offset }] }],
        });
        await transaction.commit();
      } catch (cause) {
        // kafkajs stops the consumer for good on its own fencing errors, and retries on any other.
        throw new Error('The batch was not billed', { cause });
      } finally {
        await producer.disconnect();
      }
    },
  });
}
