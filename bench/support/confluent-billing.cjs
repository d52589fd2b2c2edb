// Writes an invoice for each order, with the client's default settings.
const { Kafka } = require('../../specs/node_modules/@confluentinc/kafka-javascript').KafkaJS;

async function main() {
  const kafka = new Kafka({ kafkaJS: { brokers: process.env.KAFKA_BROKERS.split(',') } });
  const [producer, consumer] = [
    kafka.producer(),
    kafka.consumer({ kafkaJS: { groupId: 'billing', fromBeginning: true } }),
  ];
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topic: 'orders' });
  await consumer.run({
    eachMessage: ({ message: { key, value } }) => producer.send({ topic: 'invoices', messages: [{ key, value }] }),
  });
}

main();
