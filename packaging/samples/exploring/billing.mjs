import { Kafka } from 'kafkajs';

const client = new Kafka({ brokers: String(process.env.KAFKA_BROKERS).split(','), logLevel: 0 });
const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
await producer.connect();
await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
await consumer.run({
  async eachMessage({ message: { key, value } }) {
    await producer.send({ topic: 'invoices', messages: [{ key, value }] });
  },
});
