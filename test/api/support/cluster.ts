import { Kafka, logLevel } from 'kafkajs';
import { onTestFinished } from 'vitest';
import { startCluster } from '../../../src/api/start-kafka.js';

/** A cluster that ends with the test, whatever state the test leaves it in. */
export async function cluster(options = {}, whenFinished = onTestFinished) {
  const { kafka, abandon } = await startCluster(options, {});
  whenFinished(abandon);
  return kafka;
}

export const kafkajs = (brokers, options = {}) => new Kafka({ brokers, logLevel: logLevel.NOTHING, ...options });

/** On whatever clock the caller lives by. */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const never = () => new Promise(() => {});

/** A kafkajs app that copies `orders` to `invoices`, and calls `afterSend` before it commits. */
export function copier(afterSend = () => {}) {
  return async ({ brokers }) => {
    const client = kafkajs(brokers);
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
    await Promise.all([producer.connect(), consumer.connect()]);
    await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
    await consumer.run({
      async eachMessage({ message: { key, value } }) {
        await producer.send({ topic: 'invoices', messages: [{ key, value }] });
        await afterSend(String(key));
      },
    });
    return { producer, consumer };
  };
}

export const keysOf = async (topic) => (await topic.records()).map(({ key }) => key);
