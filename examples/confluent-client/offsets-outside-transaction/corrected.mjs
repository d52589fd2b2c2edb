// Writes one invoice for each order, in a transaction.
import confluent from '@confluentinc/kafka-javascript';

const kafka = new confluent.KafkaJS.Kafka({ 'bootstrap.servers': process.env.KAFKA_BROKERS });
const producer = kafka.producer({ 'transactional.id': 'billing' });
const consumer = kafka.consumer({
  'group.id': 'billing',
  'group.protocol': process.env.GROUP_PROTOCOL ?? 'classic',
  'auto.offset.reset': 'earliest',
  'enable.auto.commit': false,
});
await producer.connect();
await consumer.connect();
await consumer.subscribe({ topic: 'orders' });

await consumer.run({
  async eachMessage({ topic, partition, message }) {
    try {
      const transaction = await producer.transaction();
      await transaction.send({ topic: 'invoices', messages: [{ key: message.key, value: message.value }] });
      const partitions = [{ partition, offset: String(Number(message.offset) + 1) }];
      // After a lost connection librdkafka may never return from this, and process.exit would wait for it.
      const watchdog = setTimeout(() => process.kill(process.pid, 'SIGKILL'), 20_000);
      await transaction.sendOffsets({ consumer, topics: [{ topic, partitions }] });
      clearTimeout(watchdog);
      await transaction.commit();
    } catch (error) {
      // The next start aborts the transaction, and goes on from what was committed.
      console.error(error);
      process.exit(1);
    }
  },
});
