import kafkajs from 'kafkajs';
import { describe, expect } from 'vitest';
import { confluentClient, kafkajsClient } from '../support/clients.js';
import { RawPartition } from '../support/records.js';
import { test } from '../support/test.js';

const COMPRESSIONS = ['gzip', 'snappy', 'lz4', 'zstd'];
// librdkafka sends a batch uncompressed unless that makes it smaller. These span several blocks of every format.
const VALUES = ['a', 'b', 'c'].map((id) => `order ${id} was paid; `.repeat(5000));

function consume(kafka, client, { topic }, groupId) {
  return kafka
    .run(async ({ brokers }) => {
      const consumer = await client.consumer(brokers, { groupId, topics: [topic] });
      const values = [];
      await new Promise((resolve) => {
        consumer.run({
          eachMessage: async ({ message }) => {
            if (values.push(String(message.value)) === VALUES.length) resolve();
          },
        });
      });
      await consumer.disconnect();
      return values;
    })
    .result();
}

function produce(kafka, client, { topic }, settings, options) {
  return kafka
    .run(async ({ brokers }) => {
      const producer = await client.producer(brokers, settings);
      await producer.send({ topic, messages: VALUES.map((value) => ({ value })), ...options });
      await producer.disconnect();
    })
    .result();
}

const storedAs = async (partition) => [...new Set((await partition.batches()).map((batch) => batch.compression))];

describe.for(COMPRESSIONS)('%s', (compression) => {
  test("from Confluent's client is stored as it came, and read back", async ({ kafka, raw, name }) => {
    const partition = await RawPartition.create({ kafka, raw, name });
    await produce(kafka, confluentClient, partition, { compression });
    expect(await storedAs(partition)).toEqual([compression]);
    expect(await partition.values()).toEqual(VALUES);
    expect(await consume(kafka, confluentClient, partition, name('readers'))).toEqual(VALUES);
  });

  test("as a topic's compression.type is applied by the broker, and read back", async ({ kafka, raw, name }) => {
    const partition = await RawPartition.create({ kafka, raw, name }, { config: { 'compression.type': compression } });
    await produce(kafka, kafkajsClient, partition);
    expect(await storedAs(partition)).toEqual([compression]);
    expect(await consume(kafka, confluentClient, partition, name('readers'))).toEqual(VALUES);
  });
});

test.concurrent('gzip from kafkajs is stored as it came, and read back', async ({ kafka, raw, name }) => {
  const partition = await RawPartition.create({ kafka, raw, name });
  await produce(kafka, kafkajsClient, partition, {}, { compression: kafkajs.CompressionTypes.GZIP });
  expect(await storedAs(partition)).toEqual(['gzip']);
  expect(await consume(kafka, kafkajsClient, partition, name('readers'))).toEqual(VALUES);
});

describe.concurrent('a topic that wants no compression', () => {
  const config = { 'compression.type': 'uncompressed', 'max.message.bytes': 1000 };

  test("inflates a batch, and keeps its producer's numbers and its records", async ({ kafka, raw, name }) => {
    const partition = await RawPartition.create({ kafka, raw, name }, { config });
    const producer = { producerId: 7, producerEpoch: 2, baseSequence: 4 };
    const headers = [['trace', null]];
    const sent = partition.batch(['a', { key: Buffer.from('k'), headers }], { compression: 'lz4', ...producer });
    await partition.produce(sent);
    const [stored] = await partition.batches();
    expect(stored).toMatchObject({ compression: 'none', hasValidCrc: true, ...producer });
    expect(stored.records()).toEqual(sent.records());
  });

  test('applies its size limit after inflating, where others apply it before', async ({ kafka, raw, name }) => {
    const write = (partition) => partition.write(['x'.repeat(5000)], { compression: 'gzip' });
    expect(await write(await RawPartition.create({ kafka, raw, name }, { config }))).toBe('MESSAGE_TOO_LARGE');
    const other = { kafka, raw, name: () => name('other') };
    expect(await write(await RawPartition.create(other, { config: { 'max.message.bytes': 1000 } }))).toBe(0);
  });
});

test.concurrent('zstd needs Produce version 7', async ({ kafka, raw, name }) => {
  const partition = await RawPartition.create({ kafka, raw, name });
  const batch = partition.batch(['a'], { compression: 'zstd' });
  expect(await partition.produce(batch, { version: 6 })).toMatchObject({ error: 'UNSUPPORTED_COMPRESSION_TYPE' });
  expect(await partition.produce(batch, { version: 7 })).toMatchObject({ error: 'NONE' });
});
