import { describe, expect } from 'vitest';
import { kafkajsClient } from '../support/clients.js';
import { valuesOf } from '../support/faults.js';
import { Errors } from '../support/raw-client.js';
import { testOnOwnCluster } from '../support/test.js';

const test = testOnOwnCluster({
  brokers: 2,
  config: {
    'auto.create.topics.enable': false,
    'log.initial.task.delay.ms': 0,
    'log.retention.check.interval.ms': 200,
  },
});

const HOUR_MS = 3_600_000;

/** Each record is a batch of its own. Those that are hours apart also get segments of their own. */
async function appendAged(kafka, topic, hoursOld) {
  const now = kafka.clock.now();
  for (const hours of hoursOld) await topic.append({ value: `${hours}h`, timestamp: now - hours * HOUR_MS });
}

async function setRetention(raw, topic, name, value) {
  const configs = [{ name, configOperation: 0, value: String(value) }];
  const request = { resources: [{ resourceType: 2, resourceName: topic.name, configs }] };
  const { responses } = await (await raw.connect()).call('IncrementalAlterConfigs', request);
  expect(responses).toMatchObject([{ errorCode: Errors.NONE }]);
}

const startsAt = (kafka, topic, offset) =>
  kafka.waitFor(async () => expect(await topic.partition(0).describe()).toMatchObject({ logStartOffset: offset }));

describe('retention', () => {
  const hourly = { 'segment.ms': HOUR_MS };

  test('deletes whole segments once their latest record is too old', async ({ kafka, name, raw }) => {
    const topic = await kafka.createTopic(name('orders'), { config: hourly });
    await appendAged(kafka, topic, [9, 5.5, 5, 1]);
    await setRetention(raw, topic, 'retention.ms', 5.25 * HOUR_MS);

    await startsAt(kafka, topic, 1);
    expect(await valuesOf(topic)).toEqual(['5.5h', '5h', '1h']);
    const leader = await raw.leaderOf(topic.name);
    const topics = [{ topic: topic.name, partitions: [{ fetchOffset: 0, partitionMaxBytes: 1000 }] }];
    const { responses } = await leader.call('Fetch', { topics }, 12);
    expect(responses[0].partitions).toMatchObject([{ errorCode: Errors.OFFSET_OUT_OF_RANGE }]);
  });

  test('deletes the active segment too, and offsets go on from where they were', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { config: { 'retention.ms': 3000 } });
    await topic.append([{ value: 'a' }, { value: 'b' }]);

    await startsAt(kafka, topic, 2);
    await topic.append({ value: 'c', timestamp: kafka.clock.now() + HOUR_MS / 2 });
    expect(await topic.records()).toMatchObject([{ offset: 2, value: 'c' }]);
  });

  test('by size deletes a segment only if that many bytes are left without it', async ({ kafka, name, raw }) => {
    const topic = await kafka.createTopic(name('orders'), { config: hourly });
    await appendAged(kafka, topic, [8, 6, 4, 2]);
    // Each batch has 70 bytes.
    await setRetention(raw, topic, 'retention.bytes', 71);

    await startsAt(kafka, topic, 2);
    expect(await valuesOf(topic)).toEqual(['4h', '2h']);
  });

  test('leaves a topic that is only compacted', async ({ kafka, name }) => {
    const create = (policy) =>
      kafka.createTopic(name(policy), { replicas: [[1]], config: { 'cleanup.policy': policy, 'retention.ms': 1000 } });
    const [compacted, deleted] = [await create('compact'), await create('delete')];
    await compacted.append({ key: 'k', value: 'a', timestamp: kafka.clock.now() - HOUR_MS });
    await deleted.append({ key: 'k', value: 'a' });

    await startsAt(kafka, deleted, 1);
    expect(await valuesOf(compacted)).toEqual(['a']);
  });

  test('that passes a stopped follower makes it start afresh', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), {
      replicas: [[1, 2]],
      config: { ...hourly, 'retention.ms': 4 * HOUR_MS },
    });
    await kafka.broker(2).stop();
    await appendAged(kafka, topic, [8, 6, 2]);
    await startsAt(kafka, topic, 2);
    await kafka.broker(2).restart();
    await kafka.until(async () => (await topic.partition(0).describe()).isr.length === 2);
    await topic.partition(0).moveLeader(2);

    expect(await topic.partition(0).describe()).toMatchObject({ leader: 2, logStartOffset: 2, highWatermark: 3 });
    expect(await valuesOf(topic)).toEqual(['2h']);
  });
});

describe('kafkajs', () => {
  test('drops the backlog that was left, when retention has passed its offset', async ({ kafka, name, raw }) => {
    const topic = await kafka.createTopic(name('orders'), { config: { 'segment.ms': HOUR_MS } });
    const [group, seen] = [kafka.group(name('billing')), []];
    await appendAged(kafka, topic, [8, 6, 2]);
    await group.setOffsets({ [topic.name]: { 0: 1 } });
    await setRetention(raw, topic, 'retention.ms', 4 * HOUR_MS);
    await startsAt(kafka, topic, 2);

    kafka.run(async ({ brokers }) => {
      const settings = { groupId: name('billing'), topics: [topic.name], fromBeginning: false };
      const consumer = await kafkajsClient.consumer(brokers, settings);
      await consumer.run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) });
    });
    const where = ({ topics }) => topics[0].partitions[0].fetchOffset === 3;
    await expect(kafka).toHaveReceived('Fetch', { topic: topic.name, where });
    await topic.append({ value: 'new' });

    await expect(group).toHaveCommitted({ [topic.name]: { 0: 4 } });
    expect(await valuesOf(topic)).toEqual(['2h', 'new']);
    expect(seen).toEqual(['new']);
  });

  test.concurrent.for([
    { dropped: false, later: 'sent' },
    { dropped: true, later: 'UNKNOWN_TOPIC_OR_PARTITION' },
  ])(
    'after its first Metadata for an unknown topic (dropped: $dropped), a send elsewhere is $later',
    async ({ dropped, later }, { kafka, name }) => {
      const topic = await kafka.createTopic(name('orders'));
      if (dropped) kafka.onRequest('Metadata', { topic: name('typo') }).disconnect();
      const app = kafka.run(async ({ brokers }) => {
        const producer = await kafkajsClient.producer(brokers);
        const send = (to) =>
          producer.send({ topic: to, messages: [{ value: 'a' }] }).then(
            () => 'sent',
            (error) => (error.cause ?? error).type,
          );
        return [await send(name('typo')), await send(topic.name)];
      });

      expect(await app.result()).toEqual(['UNKNOWN_TOPIC_OR_PARTITION', later]);
    },
  );
});
