const { CompressionTypes, Kafka } = require('kafkajs');

/** Writes, then commits, so a crash in between bills twice. */
exports.startBilling = async ({ brokers }) => {
  const client = new Kafka({ brokers, logLevel: 0 });
  const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  await producer.connect();
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({
    eachMessage: ({ message }) =>
      producer.send({ topic: 'invoices', compression: CompressionTypes.GZIP, messages: [message] }),
  });
};

exports.options = { topics: { orders: {}, invoices: {} } };

/** Shows in a timeline whose cluster it is. */
exports.mark = (kafka, word) => kafka.topic(`of-${word}`).append({ key: 'a', value: { total: 5 } });

exports.billsThroughCrash = async (kafka, expect) => {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.onRequest('OffsetCommit').crash();
  const billing = kafka.run(exports.startBilling);
  await billing.exited();
  await billing.restart();
  await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a', value: { total: 5 } }, { key: 'a' }]);
  await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 1 } });
  await expect(kafka).toHaveNoAnomalies();
};
