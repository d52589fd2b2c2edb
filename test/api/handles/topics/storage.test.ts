import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvalidOptionError, startKafka, UnsupportedOnTargetError } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import kafkajs from 'kafkajs';
import { describe, expect, onTestFinished } from 'vitest';

const compacted = { replicas: [[1, 2, 3]], config: { 'cleanup.policy': 'compact' } };
const test = kafkaTest({ brokers: 3, topics: { prices: compacted, orders: { replicas: [[1, 2]] } } });

/** Such as `a=1 b`, where a key alone is a tombstone. */
const recordsOf = (text) =>
  text.split(' ').map((record) => ({ key: record.split('=')[0], value: record.split('=')[1] ?? null }));
const offsetsIn = (segments) =>
  segments.map(({ batches }) => batches.flatMap(({ records }) => records.map(({ offset }) => offset)));
const clientOf = (brokers) => new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING });

function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'segments-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe('compact()', () => {
  test('cleans every replica at once, and takes no time', async ({ kafka }) => {
    const prices = kafka.topic('prices');
    await prices.append(recordsOf('a=1 b=1 a=2 b'));
    const now = kafka.clock.now();
    await prices.compact();

    expect(kafka.clock.now()).toBe(now);
    for (const replica of [1, 2, 3]) {
      expect(offsetsIn(await prices.partition(0).segments({ replica }))).toEqual([[2, 3], []]);
    }
  });

  test('removes a tombstone only after delete.retention.ms, and offsets go on', async ({ kafka }) => {
    const prices = kafka.topic('prices');
    await prices.append(recordsOf('a=1 a'));
    await prices.compact();
    await kafka.clock.advance(86_400_000 - 1);
    await prices.compact();
    expect(await prices.records()).toMatchObject([{ offset: 1, value: null }]);
    await kafka.clock.advance(1);
    await prices.compact();
    expect(await prices.records()).toEqual([]);

    await prices.append(recordsOf('a=2'));
    await expect(prices).toHaveRecords([{ offset: 2, value: '2' }]);
  });

  test('leaves a replica that is down, which later catches up over the gaps', async ({ kafka }) => {
    const prices = kafka.topic('prices');
    await prices.append(recordsOf('a=1 a=2'));
    await kafka.broker(3).stop();
    for (const value of '345') await prices.append({ key: 'a', value });
    await prices.compact();
    expect(offsetsIn(await prices.partition(0).segments({ replica: 3 }))).toEqual([[0, 1]]);

    await kafka.broker(3).restart();
    await kafka.until(async () => (await prices.partition(0).describe()).isr.length === 3);
    await prices.partition(0).moveLeader(3);
    expect(await prices.records()).toMatchObject([{ offset: 0 }, { offset: 1 }, { offset: 4 }]);
  });

  test('makes no anomaly and no lag of what it removes', async ({ kafka }) => {
    const [prices, group] = [kafka.topic('prices'), kafka.group('shop')];
    await kafka
      .run(async ({ brokers }) => {
        const plain = clientOf(brokers).producer();
        const transactional = clientOf(brokers).producer({ transactionalId: 'writer' });
        await Promise.all([plain.connect(), transactional.connect()]);
        const send = (to, text, options) => to.send({ topic: 'prices', messages: recordsOf(text), ...options });
        await send(plain, 'a=1 b=1 c=1');
        await send(plain, 'a=2 d=1', { compression: kafkajs.CompressionTypes.GZIP });
        await send(plain, 'e=1 c');
        for (const [text, end] of [
          ['a=3', 'commit'],
          ['b=2', 'abort'],
          ['a=4 f=1', 'commit'],
          ['f=2', 'abort'],
        ]) {
          const transaction = await transactional.transaction();
          await send(transaction, text);
          await transaction[end]();
        }
        await Promise.all([plain.disconnect(), transactional.disconnect()]);
      })
      .result();
    await group.setOffsets({ prices: 'earliest' });
    expect(await group.lag()).toBe(10);

    const read = async (groupId) => {
      const app = kafka.run(async ({ brokers, signal }) => {
        const consumer = clientOf(brokers).consumer({ groupId });
        signal.addEventListener('abort', () => consumer.disconnect());
        await consumer.subscribe({ topic: 'prices', fromBeginning: true });
        await consumer.run({ eachMessage: async () => {} });
      });
      await kafka.group(groupId).ready();
      await expect(kafka.group(groupId)).toHaveNoLag();
      await app.stop();
    };
    for (const [round, lag] of [6, 5, 5, 5].entries()) {
      await read(`reader-${round}`);
      await prices.compact();
      expect(await group.lag()).toBe(lag);
      await expect(kafka).toHaveNoAnomalies();
      await kafka.clock.advance('1d');
    }
    await expect(prices).toHaveRecords(recordsOf('b=1 d=1 e=1 a=4 f=1'));
  });

  test('says what is wrong', async ({ kafka }) => {
    await expect(kafka.topic('orders').compact()).rejects.toThrow('its cleanup.policy is "delete". Make it "compact"');
    await expect(kafka.topic('price').compact()).rejects.toThrow('prices');
    await kafka.broker(1).crash();
    await expect(kafka.topic('prices').compact()).rejects.toThrow('is led by broker 1, which is down');
  });
});

describe('segments()', () => {
  test("describes each batch, with its records through the handle's codecs", async ({ kafka }) => {
    const prices = kafka.topic('prices', { value: { encode: Buffer.from, decode: Number } });
    const timestamp = kafka.clock.now();
    await prices.append(recordsOf('a=1 a=2 b'));
    await prices.compact();

    const batch = {
      baseOffset: 0,
      lastOffset: 2,
      sizeInBytes: 84,
      compression: 'none',
      leaderEpoch: 0,
      producerId: expect.any(Number),
      producerEpoch: 0,
      baseSequence: 0,
      transactional: false,
      deleteHorizon: kafka.clock.now() + 86_400_000,
      records: [
        expect.objectContaining({ partition: 0, offset: 1, value: 2, timestamp }),
        expect.objectContaining({ value: null }),
      ],
    };
    expect(await prices.partition(0).segments()).toEqual([
      { baseOffset: 0, sizeInBytes: 84, maxTimestamp: timestamp, batches: [batch] },
      { baseOffset: 3, sizeInBytes: 0, maxTimestamp: -1, batches: [] },
    ]);
  });

  test('shows aborted records and their marker', async ({ kafka }) => {
    const app = kafka.run(async ({ brokers }) => {
      const producer = clientOf(brokers).producer({ transactionalId: 'writer' });
      await producer.connect();
      const transaction = await producer.transaction();
      await transaction.send({ topic: 'orders', messages: [{ value: 'a' }] });
      await transaction.abort();
    });
    await app.result();

    expect((await kafka.topic('orders').partition(0).segments())[0].batches).toMatchObject([
      { transactional: true, records: [{ value: 'a' }] },
      { marker: 'abort', records: [] },
    ]);
  });

  test('gives one empty segment for a replica that was never used, also while it is down', async ({ kafka }) => {
    await kafka.broker(2).crash();
    for (const replica of [1, 2]) {
      expect(offsetsIn(await kafka.topic('orders').partition(0).segments({ replica }))).toEqual([[]]);
    }
  });

  test("keeps those below the log's start until the next retention check", async ({ kafka }) => {
    const events = await kafka.createTopic('events', { replicas: 2, config: { 'segment.ms': 1 } });
    for (const afterMs of [0, 10, 11])
      await events.append({ value: 'a', timestamp: kafka.clock.now() + 100 * afterMs });
    const app = kafka.run(async ({ brokers }) => {
      const admin = clientOf(brokers).admin();
      await admin.fetchTopicMetadata({ topics: ['events'] });
      await admin.deleteTopicRecords({ topic: 'events', partitions: [{ partition: 0, offset: '2' }] });
    });
    await app.result();
    expect(offsetsIn(await events.partition(0).segments())).toEqual([[0], [1], [2]]);

    await kafka.clock.advance('6m');
    for (const replica of (await events.partition(0).describe()).replicas) {
      expect(offsetsIn(await events.partition(0).segments({ replica }))).toEqual([[2]]);
    }
  });

  test('says what is wrong', async ({ kafka }) => {
    const partition = kafka.topic('orders').partition(0);
    await expect(partition.segments({ replica: 3 })).rejects.toThrow('a broker with a replica of orders-0 (1, 2)');
    await expect(partition.segments({ broker: 1 })).rejects.toThrow('Use any of replica');
    await expect(kafka.topic('orders').partition(1).segments()).rejects.toThrow('only partition 0');
    for (const id of [1, 2]) await kafka.broker(id).stop();
    await expect(partition.segments()).rejects.toThrow('has no leader. Name one of its replicas (1, 2)');
  });
});

describe('writeSegments()', () => {
  test("writes a directory as a broker's, and never into one that has files", async ({ kafka }) => {
    const [directory, partition] = [temporaryDirectory(), kafka.topic('prices').partition(0)];
    await kafka.topic('prices').append(recordsOf('a=1 a=2'));
    await kafka.topic('prices').compact();
    await partition.moveLeader(2);
    const path = await partition.writeSegments(join(directory, 'new'));

    expect(path).toBe(join(directory, 'new', 'prices-0'));
    const segmentFiles = ['0', '2'].flatMap((offset) =>
      ['index', 'log', 'timeindex'].map((extension) => `${offset.padStart(20, '0')}.${extension}`),
    );
    expect(readdirSync(path).sort()).toEqual([...segmentFiles, 'leader-epoch-checkpoint', 'partition.metadata']);
    const { leaderEpoch } = await partition.describe();
    expect(readFileSync(join(path, 'leader-epoch-checkpoint'), 'utf8')).toBe(`0\n2\n0 0\n${leaderEpoch} 2\n`);
    await expect(partition.writeSegments(join(directory, 'new'))).rejects.toThrow('it is not empty');
    await expect(partition.writeSegments()).rejects.toThrow(InvalidOptionError);
  });
});

test('a cluster that is known only by its address cannot show or compact its disks', async ({ kafka }) => {
  const remote = await startKafka({ target: kafka.brokers[0] });
  onTestFinished(() => remote.stop());
  const [prices, directory] = [remote.topic('prices'), temporaryDirectory()];

  await expect(prices.compact()).rejects.toThrow(UnsupportedOnTargetError);
  await expect(prices.partition(0).segments()).rejects.toThrow(UnsupportedOnTargetError);
  await expect(prices.partition(0).writeSegments(directory)).rejects.toThrow(UnsupportedOnTargetError);
  expect(readdirSync(directory)).toEqual([]);
});

test('append splits a batch that is larger than a segment', async ({ kafka }) => {
  const small = await kafka.createTopic('small', { config: { 'internal.segment.bytes': 300 } });
  await small.append(Array.from({ length: 30 }, () => ({ value: 'x'.repeat(30) })));
  expect(await small.records()).toHaveLength(30);
});
