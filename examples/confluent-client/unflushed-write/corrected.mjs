// Writes an invoice for each order, in batches. Offsets are committed every 5 s, as by default.
import confluent from '@confluentinc/kafka-javascript';

const kafka = new confluent.KafkaJS.Kafka({ 'bootstrap.servers': process.env.KAFKA_BROKERS });
const producer = kafka.producer({ 'enable.idempotence': true, 'linger.ms': 10_000 });
const consumer = kafka.consumer({
  'group.id': 'billing',
  'group.protocol': process.env.GROUP_PROTOCOL ?? 'classic',
  'auto.offset.reset': 'earliest',
});
await producer.connect();
await consumer.connect();
await consumer.subscribe({ topic: 'orders' });

await consumer.run({
  async eachMessage({ message }) {
    const sent = producer.send({ topic: 'invoices', messages: [{ key: message.key, value: message.value }] });
    await Promise.all([sent, producer.flush({ timeout: 60_000 })]);
  },
});
