import { pathToFileURL } from 'node:url';
import { Kafka, logLevel } from 'kafkajs';
import count from '#count';

if (import.meta.main && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
  const [producer, consumer] = [kafka.producer(), kafka.consumer({ groupId: 'billing' })];
  await producer.connect();
  await consumer.subscribe({ topic: 'orders', fromBeginning: true });
  await consumer.run({
    async eachMessage({ message: { key } }) {
      const { bill } = await import('./bill.js');
      await bill(producer, key, count());
    },
  });
}
