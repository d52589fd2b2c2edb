// Writes an invoice for each order.
import confluent from '@confluentinc/kafka-javascript';

const kafka = new confluent.KafkaJS.Kafka({ 'bootstrap.servers': process.env.KAFKA_BROKERS });
const producer = kafka.producer({ 'enable.idempotence': true });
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
    // The bug: the order is committed before it has an invoice.
    await consumer.commitOffsets([{ topic, partition, offset: String(Number(message.offset) + 1) }]);
    await producer.send({ topic: 'invoices', messages: [{ key: message.key, value: message.value }] });
  },
});
