import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { alterConfigs, BROKER, configure, metadataApplied, SET, TOPIC } from '../support/configs.js';
import { describeConsumers, reading, settle, settled } from '../support/consumer-groups.js';
import { RawGroup } from '../support/groups.js';
import { RawClient } from '../support/raw-client.js';
import { HOUR_MS } from '../support/records.js';
import { ACCEPT, FROM_THE_START, withQueue } from '../support/share-groups.js';
import { MINUTE_MS, RawLog } from '../support/storage.js';
import { testOnOwnCluster } from '../support/test.js';
import { RawProducer, READ_COMMITTED } from '../support/transactions.js';

const onOwnCluster = testOnOwnCluster({
  brokers: 2,
  config: {
    'log.cleaner.backoff.ms': 50,
    'log.initial.task.delay.ms': 24 * HOUR_MS,
    'log.retention.check.interval.ms': 24 * HOUR_MS,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.num.partitions': 1,
    'share.coordinator.state.topic.num.partitions': 1,
  },
}).extend({
  // Kafka's cleaner wipes this buffer, of 128 MiB by default, in every round.
  smallBuffer: [
    async ({ kafka }, use) => {
      const raw = new RawClient(kafka);
      const change = [SET, 'log.cleaner.dedupe.buffer.size', String(2 ** 21)];
      expect(await alterConfigs(await raw.connect(), BROKER, '', [change])).toBe('NONE');
      raw.close();
      await use();
    },
    { scope: 'file', auto: true },
  ],
  newLog: ({ kafka, raw, name }, use) => use((config) => RawLog.create({ kafka, raw, name }, config)),
});
// Each extended `test` has fixtures of its own for the file, so all specs here use one.
const test = withQueue(onOwnCluster);

// It comes first since it takes longest on real Kafka.
test.concurrent('a share group moves its start over a gap', async ({ newQueue, raw, kafka }) => {
  const config = { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': 0, 'segment.ms': MINUTE_MS };
  const queue = await newQueue(FROM_THE_START, { config });
  const now = kafka.clock.now();
  for (const timestamp of [now, now, now, now + 2 * MINUTE_MS]) {
    await queue.log.write([{ key: Buffer.from('a'), value: Buffer.from('1'), timestamp }]);
  }
  await raw.retry(async () => (await queue.log.batches())[0].baseOffset === 2);

  const reader = await queue.reader();
  expect(await reader.take()).toEqual(['2-2 #1']);
  expect(await reader.acknowledge([2, 2, ACCEPT])).toBe('NONE');
  expect(await reader.take()).toEqual(['3-3 #1']);
  expect(await reader.acknowledge([3, 3, ACCEPT])).toBe('NONE');
  expect(await queue.position()).toMatchObject({ lag: 0 });
});

test.concurrent('until a retention check frees it, a deleted segment hides later ones from a timestamp', async ({
  newLog,
}) => {
  const log = await newLog({ 'cleanup.policy': 'delete' });
  const start = log.time;
  await log.put('a=1');
  log.endSegment();
  await log.put('a=2');
  const topics = [{ name: log.topic.name, partitions: [{ partitionIndex: 0, offset: 1 }] }];
  await log.partition.leader.call('DeleteRecords', { topics, timeoutMs: 30_000 });

  expect(await log.partition.offsetAt(start)).toMatchObject({ error: 'NONE', offset: -1 });
  expect(await log.partition.offsetAt(start + 1)).toMatchObject({ error: 'NONE', offset: 1 });
});

describe.concurrent('the cleaner', () => {
  test('keeps the last value of each key at its offset, and leaves the active segment alone', async ({ newLog }) => {
    const log = await newLog();
    await log.put('a=1 b=1');
    await log.put('a=2');
    await log.put('c=1 a=3');
    log.endSegment();
    await log.put('b=2 b=3');

    await log.comesTo('1:b=1 3:c=1 4:a=3 5:b=2 6:b=3');
    expect(await log.topic.partition(0).describe()).toMatchObject({ logStartOffset: 0, highWatermark: 7 });
    expect((await log.fetch(2)).batches).toMatchObject([{ baseOffset: 3 }]);
  });

  test.for(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
    'rebuilds a batch with its compression (%s), offsets, producer and headers',
    async (compression, { newLog }) => {
      const log = await newLog();
      const header = { compression, producerId: 7, producerEpoch: 2, baseSequence: 4 };
      const record = (key, ms) => ({ key: Buffer.from(key), value: Buffer.from('1'), timestamp: log.time + ms });
      const headers = [['trace', Buffer.from('t')]];
      const sent = log.partition.batch([record('a', 1), { ...record('b', 2), headers }, record('c', 3)], header);
      await log.partition.produce(sent);
      await log.put('a=2 c=2');
      await log.clean();

      const left = await log.batchAt(0);
      const times = { baseTimestamp: sent.baseTimestamp + 1, maxTimestamp: sent.maxTimestamp - 1 };
      expect(left).toMatchObject({ ...header, ...times, lastOffset: 2, hasValidCrc: true, deleteHorizon: undefined });
      expect(left.records()).toEqual([sent.records()[1]]);
    },
  );

  test('keeps the time at which a batch was appended', async ({ newLog, raw }) => {
    const log = await newLog({ 'message.timestamp.type': 'LogAppendTime', 'segment.index.bytes': 12 });
    const { logAppendTimeMs } = await log.partition.produce(log.partition.batch([{ key: Buffer.from('a') }]));
    await log.put('b=1');

    const left = await raw.retry(async () => (await log.batches()).find((batch) => batch.deleteHorizon) ?? false);
    expect(left).toMatchObject({ usesLogAppendTime: true, maxTimestamp: logAppendTimeMs });
  });

  test('removes records without a key, once a topic is made compacted', async ({ newLog }) => {
    const log = await newLog({ 'cleanup.policy': 'delete' });
    await log.partition.write(['keyless']);
    await log.put('a=1');
    log.endSegment();
    await log.put('a=2');
    await log.configure({ 'cleanup.policy': 'compact' });

    await log.comesTo('1:a=1 2:a=2');
  });

  test('merges segments that fitted in one before it cleaned them', async ({ newLog }) => {
    const log = await newLog({ 'cleanup.policy': 'delete', 'internal.segment.bytes': 1024 });
    // Two of these batches fit in a segment, and three do not.
    for (const key of 'aabcde') {
      await log.put(`${key}=${'x'.repeat(400)}`);
      log.endSegment();
    }
    await log.configure({ 'cleanup.policy': 'compact' });

    const baseOffsets = async () => (await log.segments()).map((batches) => batches.map((batch) => batch.baseOffset));
    await log.raw.retry(async () => (await baseOffsets()).length === 4);
    expect(await baseOffsets()).toEqual([[1], [2, 3], [4], [5]]);
  });

  test('waits until the dirty share of the closed segments is above the ratio', async ({ newLog }) => {
    const log = await newLog({ 'min.cleanable.dirty.ratio': 0.5 });
    const segment = async (text) => {
      await log.put(text);
      log.endSegment();
    };
    await segment('a=1 a=2');
    await segment('a=3');
    await log.comesTo('1:a=2 2:a=3');
    await segment('a=4');
    await log.letCleanerLook();
    expect(await log.contents()).toBe('1:a=2 2:a=3 3:a=4');

    await segment('a=5');
    await log.comesTo('3:a=4 4:a=5');
  });

  test('deletes old segments under compact,delete, without a retention check', async ({ newLog }) => {
    const log = await newLog({ 'cleanup.policy': 'compact,delete', 'retention.ms': 5 * HOUR_MS });
    log.time -= 6 * HOUR_MS;
    await log.put('old=1');
    await log.comesTo('');
    log.time += 6 * HOUR_MS;
    await log.put('a=1 a=2');
    await log.clean();

    expect(await log.contents()).toBe('2:a=2');
    expect(await log.partition.offsetAt(-2)).toMatchObject({ offset: 1 });
  });
});

describe.concurrent('the compaction lag', () => {
  test('at its minimum spares the segments from the first young one on', async ({ newLog }) => {
    const log = await newLog({ 'min.compaction.lag.ms': 5 * HOUR_MS });
    const now = log.time;
    for (const hours of [6, 4, 0]) {
      log.time = now - hours * HOUR_MS;
      await log.put(`a=${hours} a=${hours}`);
    }
    await log.letCleanerLook();

    await log.comesTo('1:a=6 2:a=4 3:a=4 4:a=0 5:a=0');
  });

  test('at its minimum ends with time alone', async ({ newLog, kafka }) => {
    const log = await newLog({ 'min.compaction.lag.ms': 2000 });
    const writtenAt = log.time;
    await log.put('a=1 a=2');
    await log.clean();

    expect(kafka.clock.now()).toBeGreaterThanOrEqual(writtenAt + 2000);
  });

  test('at its maximum rolls a segment, and has it cleaned whatever the ratio', async ({ newLog, kafka }) => {
    const log = await newLog({ 'max.compaction.lag.ms': 2000, 'min.cleanable.dirty.ratio': 1 });
    const writtenAt = log.time;
    await log.put('a=1 a=2');
    log.time += 2001;
    await log.put('a=3');

    await log.comesTo('1:a=2 2:a=3');
    expect(kafka.clock.now()).toBeGreaterThan(writtenAt + 2000);
  });
});

describe.concurrent('a tombstone', () => {
  test('removes its key, and is given a horizon before which it stays', async ({ newLog, kafka }) => {
    const log = await newLog({ 'delete.retention.ms': 1000 * HOUR_MS });
    const writtenAt = log.time;
    await log.put('a=1');
    await log.put('a b=1');
    await log.clean();
    const { deleteHorizon } = await log.batchAt(1);
    expect(deleteHorizon - 1000 * HOUR_MS).toBeGreaterThanOrEqual(writtenAt);
    expect(deleteHorizon - 1000 * HOUR_MS).toBeLessThanOrEqual(kafka.clock.now());

    await log.configure({ 'delete.retention.ms': 0 });
    await log.clean();
    expect(await log.contents()).toBe('1:a 2:b=1');
    expect((await log.batchAt(1)).records()).toMatchObject([{ timestamp: writtenAt }, { timestamp: writtenAt }]);
  });

  test('goes after delete.retention.ms, when the log is next cleaned for another reason', async ({
    newLog,
    kafka,
    raw,
  }) => {
    const log = await newLog({ 'delete.retention.ms': 500 });
    await log.put('a=1');
    await log.put('a b=1');
    await log.clean();
    const { deleteHorizon } = await log.batchAt(1);
    await raw.retry(() => kafka.clock.now() > deleteHorizon);
    await log.letCleanerLook();
    expect(await log.contents()).toBe('1:a 2:b=1');

    await log.clean();
    expect(await log.contents()).toBe('2:b=1');
    expect(await log.batchAt(1)).toMatchObject({ deleteHorizon });
  });

  test('stays for ever with the longest retention', async ({ newLog }) => {
    const log = await newLog({ 'delete.retention.ms': '9223372036854775807' });
    await log.put('a');
    await log.clean();
    await log.clean();

    expect(await log.contents()).toBe('0:a');
    expect(await log.batchAt(0)).toMatchObject({ deleteHorizon: undefined });
  });
});

describe.concurrent('an empty batch', () => {
  test("keeps a producer's sequence until it writes again, also for a new replica", async ({ newLog }) => {
    const log = await newLog();
    const [producer, maxTimestamp] = [{ producerId: 7, producerEpoch: 1 }, log.time];
    await log.put('a=1', { ...producer, baseSequence: 0 });
    await log.put('a=2 a=3', { ...producer, baseSequence: 1, compression: 'gzip' });
    await log.put('a=4');
    await log.clean();
    expect(await log.contents()).toBe('1:EMPTY 3:a=4');
    const header = { ...producer, baseSequence: 1, lastOffset: 2, baseTimestamp: -1, maxTimestamp };
    expect(await log.batchAt(1)).toMatchObject({ ...header, compression: 'none', hasValidCrc: true });

    await log.moveToNewReplica();
    expect(await log.contents()).toBe('1:EMPTY 3:a=4');
    expect(await log.put('b=1', { ...producer, baseSequence: 4 })).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER');
    expect(await log.put('b=1', { ...producer, baseSequence: 3 })).toBe(7);
    await log.clean();
    expect(await log.contents()).toBe('3:a=4 7:b=1');
  });

  test('with the latest timestamp hides it from ListOffsets', async ({ newLog }) => {
    const log = await newLog({ 'internal.segment.bytes': 1024 });
    const start = log.time;
    log.time = start + 9;
    await log.put('a=1', { producerId: 7, producerEpoch: 0, baseSequence: 0 });
    log.time = start;
    await log.put('a=2');
    await log.put(`b=${'x'.repeat(900)}`);
    await log.raw.retry(async () => (await log.batchAt(0)).recordCount === 0);

    expect(await log.partition.offsetAt(-3)).toMatchObject({ error: 'NONE', offset: -1 });
    expect(await log.partition.offsetAt(start)).toMatchObject({ offset: 1 });
  });
});

describe.concurrent('a transaction', () => {
  const abortedIn = async (log) => (await log.fetch(0, READ_COMMITTED)).abortedTransactions;

  test('that was aborted replaces nothing, and its marker goes two rounds after its records', async ({ newLog }) => {
    const log = await newLog({ 'delete.retention.ms': 0 });
    const producer = await log.transactionalProducer();
    await log.put('a=1');
    await producer.put('a=2');
    await producer.abort();
    await producer.put('b=1');
    await producer.commit();

    await log.clean();
    expect(await log.contents()).toBe('0:a=1 2:ABORT 3:b=1 4:COMMIT');
    expect(await abortedIn(log)).toMatchObject([{ producerId: producer.producerId, firstOffset: 1 }]);
    expect(await log.batchAt(2)).toMatchObject({ deleteHorizon: undefined });
    await log.clean();
    expect(await log.batchAt(2)).toMatchObject({ deleteHorizon: expect.any(Number) });
    expect(await abortedIn(log)).toEqual([]);
    await log.clean();
    expect(await log.contents()).toBe('0:a=1 3:b=1 4:COMMIT');
  });

  test("keeps its marker while a batch of it is left, even its producer's empty one", async ({ newLog }) => {
    const log = await newLog({ 'delete.retention.ms': 0 });
    const producer = await log.transactionalProducer();
    await producer.put('a=1');
    await producer.commit();
    await log.put('a=2');
    await producer.put('a=3');
    await producer.abort();

    await log.clean();
    expect(await log.contents()).toBe('1:COMMIT 2:a=2 3:EMPTY 4:ABORT');
    await log.clean();
    await log.clean();
    expect(await log.contents()).toBe('2:a=2 3:EMPTY 4:ABORT');
    expect(await abortedIn(log)).toMatchObject([{ firstOffset: 3 }]);
  });

  test('that fenced its producer leaves an empty marker, which opens none on a new replica', async ({ newLog }) => {
    const log = await newLog({ 'delete.retention.ms': 0 });
    await (await log.transactionalProducer()).put('a=1');
    await log.transactionalProducer();
    await log.comesTo('0:a=1 1:ABORT');
    for (let round = 0; round < 3; round++) await log.clean();
    expect(await log.contents()).toBe('1:EMPTY');
    expect(await log.batchAt(1)).toMatchObject({ isControl: true, producerEpoch: 1 });

    await log.moveToNewReplica();
    expect(await log.topic.partition(0).describe()).toMatchObject({ lastStableOffset: 11, highWatermark: 11 });
  });

  test('that is open holds the cleaner back from the start of its segment on', async ({ newLog }) => {
    const log = await newLog();
    const producer = await log.transactionalProducer();
    await log.put('a=1 a=2');
    log.endSegment();
    await log.put('a=3');
    await producer.put('a=4');
    log.endSegment();
    await log.put('b=1');
    await log.letCleanerLook();
    await log.comesTo('1:a=2 2:a=3 3:a=4 4:b=1');

    await producer.commit();
    await log.comesTo('3:a=4 4:b=1 5:COMMIT');
  });

  test("that was aborted leaves the round's last batch empty, so that readers get past it", async ({ newLog }) => {
    const log = await newLog();
    const producer = await log.transactionalProducer();
    await producer.put('a=1');
    await producer.put('a=2');
    log.endSegment();
    await producer.put('a=3');
    await producer.abort();

    await log.comesTo('1:EMPTY 2:a=3 3:ABORT');
    expect(await log.topic.records()).toEqual([]);
  });
});

describe('readers of a compacted log', () => {
  test.concurrent.for(clients)(
    '$library reads over gaps and empty batches',
    async (client, { newLog, kafka, name }) => {
      const log = await newLog();
      await log.put('a=1');
      await log.put('a=2', { producerId: 7, producerEpoch: 0, baseSequence: 0 });
      await log.put('a=3 b=1 c=1', { compression: 'gzip' });
      await log.put('a=4 c');
      await log.clean();

      const [groupId, writtenAt] = [name('readers'), log.time - 6 * MINUTE_MS];
      const app = kafka.run(async ({ brokers }) => {
        const consumer = await client.consumer(brokers, { groupId, topics: [log.topic.name] });
        const seen = [];
        await new Promise((resolve) => {
          consumer.run({
            eachMessage: async ({ message: { offset, key, value, timestamp } }) => {
              if (seen.push(`${offset}:${key}=${value} ${timestamp - writtenAt}`) === 5) resolve();
            },
          });
        });
        await consumer.disconnect();
        return seen;
      });
      expect(await app.result()).toEqual(['3:b=1 0', '5:a=4 0', '6:c=null 0', '8:filler=2 0', '9:filler=3 360000']);
    },
  );
});

describe('a coordinator loads from a compacted log', () => {
  /** Has every later write roll a segment, and every replica clean it. */
  async function cleanEagerly({ kafka, raw }, topic) {
    for (const id of [1, 2]) {
      await configure(raw, await raw.connect(id), TOPIC, topic, {
        'segment.ms': 1,
        'min.cleanable.dirty.ratio': '0.0',
      });
    }
    const partition = kafka.topic(topic).partition(0);
    const mentions = async (id) => (await partition.records()).filter(({ key }) => key.includes(id)).length;
    return { partition, mentions };
  }

  test('the offsets that were committed, and not those that were aborted', async ({ kafka, raw, name }) => {
    const { name: topic } = await kafka.createTopic(name('orders'), { partitions: 2 });
    const group = kafka.group(name('billing'));
    for (const offset of [1, 2, 3]) await group.setOffsets({ [topic]: { 0: offset, 1: offset } });
    const producer = await RawProducer.start(raw, name('writer'));
    await producer.sendOffset(group.id, topic, 4);
    await producer.commit();
    await producer.sendOffset(group.id, topic, 5);
    await producer.abort();

    const { mentions } = await cleanEagerly({ kafka, raw }, '__consumer_offsets');
    await raw.retry(async () => {
      await kafka.group(name('other')).setOffsets({ [topic]: { 0: 1 } });
      return (await mentions(group.id)) === 2;
    });
    // The second move is to the replica that was seen to be clean.
    for (let move = 0; move < 2; move++) {
      await group.moveCoordinator();
      expect(await kafka.until(() => group.offsets())).toEqual({ [topic]: { 0: 4, 1: 3 } });
    }
  });

  test('groups of both protocols, with the members that are left', async ({ kafka, raw, name }) => {
    const { name: topic } = await kafka.createTopic(name('orders'), { partitions: 2 });
    const [classic, modern] = [await RawGroup.open(raw, name('classic')), await RawGroup.open(raw, name('modern'))];
    await metadataApplied(raw, [modern.connection]);
    const members = await classic.stable({}, {});
    const [leaver, stayer] = await settled(modern, reading(topic), reading(topic));
    // Once the records before it are gone, the group's first is this offset.
    expect(await stayer.commit(topic, 7)).toBe('NONE');
    await leaver.heartbeat({ memberEpoch: -1 });
    await settle(modern, [stayer]);
    const state = async () => [await classic.describe(), await describeConsumers(modern), await modern.offsets()];
    const before = await state();

    const { mentions } = await cleanEagerly({ kafka, raw }, '__consumer_offsets');
    await raw.retry(async () => {
      await kafka.group(name('other')).setOffsets({ [topic]: { 0: 1 } });
      // What is left of a member that has gone is three tombstones.
      return (await mentions(leaver.id)) === 3;
    });
    for (let move = 0; move < 2; move++) await kafka.group(modern.id).moveCoordinator();
    await classic.reconnect(members);
    await modern.reconnect([stayer]);

    expect(await state()).toEqual(before);
    expect([await members[0].heartbeat(), (await stayer.confirm()).error]).toEqual(['NONE', 'NONE']);
  });

  test('an open transaction, which can then be committed', async ({ kafka, raw, name, newLog }) => {
    const log = await newLog();
    const producer = await log.transactionalProducer();
    await producer.put('a=1');
    await producer.abort();
    await producer.put('a=2');

    const { partition, mentions } = await cleanEagerly({ kafka, raw }, '__transaction_state');
    await raw.retry(async () => {
      await RawProducer.start(raw, name('other'));
      return (await mentions(producer.transactionalId)) === 1;
    });
    await partition.moveLeader();
    await partition.moveLeader();
    await producer.findCoordinator();
    await producer.commit();
    expect(await log.topic.records()).toMatchObject([{ value: '2' }]);
  });
});
