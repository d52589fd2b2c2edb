import kafkajs from 'kafkajs';
import { optionalClient } from './optional-client.js';

const CONCURRENT_TRANSACTIONS = 51;

// By default kafkajs gives a broker one second to answer its first request, which a busy one misses.
const kafkajsKafka = (brokers) =>
  new kafkajs.Kafka({ brokers, connectionTimeout: 30_000, logLevel: kafkajs.logLevel.NOTHING });

/**
 * The two libraries, behind the calls in which they differ. What comes back is the library's own producer or consumer.
 * `settings` are in kafkajs's words, which Confluent's client also takes; `native` are librdkafka's, for it alone.
 */
export const kafkajsClient = {
  library: 'kafkajs',
  async producer(brokers, { acks = -1, ...settings } = {}) {
    const producer = kafkajsKafka(brokers).producer(settings);
    await producer.connect();
    // kafkajs takes acks with each send, and Confluent's client once.
    return { ...producer, send: (record) => producer.send({ acks, ...record }) };
  },
  async consumer(brokers, { topics, fromBeginning = true, autoCommit = true, ...settings }) {
    const consumer = kafkajsKafka(brokers).consumer(settings);
    await consumer.connect();
    await consumer.subscribe({ topics, fromBeginning });
    return { ...consumer, groupId: settings.groupId, run: (options) => consumer.run({ autoCommit, ...options }) };
  },
  sendOffsets: (transaction, consumer, topics) =>
    transaction.sendOffsets({ consumerGroupId: consumer.groupId, topics }),
};

function confluentKafka(brokers) {
  const { KafkaJS } = optionalClient('@confluentinc/kafka-javascript');
  return new KafkaJS.Kafka({ kafkaJS: { brokers, logLevel: KafkaJS.logLevel.NOTHING } });
}

export const confluentClient = {
  library: 'confluent',
  async producer(brokers, { native, ...settings } = {}) {
    for (;;) {
      const producer = confluentKafka(brokers).producer({ kafkaJS: settings, ...native });
      try {
        await producer.connect();
        return producer;
      } catch (error) {
        // It gives the coordinator five seconds to abort a predecessor's transaction, which a busy one misses.
        if (error.code !== CONCURRENT_TRANSACTIONS) throw error;
        await producer.disconnect();
      }
    }
  },
  async consumer(brokers, { topics, fromBeginning = true, native, ...settings }) {
    const consumer = confluentKafka(brokers).consumer({ kafkaJS: { fromBeginning, ...settings }, ...native });
    await consumer.connect();
    await consumer.subscribe({ topics });
    return consumer;
  },
  sendOffsets: (transaction, consumer, topics) => transaction.sendOffsets({ consumer, topics }),
};

export const clients = [kafkajsClient, confluentClient];
