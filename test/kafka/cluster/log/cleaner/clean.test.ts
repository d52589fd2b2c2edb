import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildBatch } from '../../../../../src/kafka/protocol/records/build-batch.js';
import { readMarker } from '../../../../../src/kafka/protocol/records/marker.js';
import { START, testLog } from '../support/test-log.js';

const SETTINGS = { seed: 20_260_102, numRuns: 100 };
const COMPACTED = { 'cleanup.policy': 'compact', 'delete.retention.ms': '10', 'internal.segment.bytes': '400' };
const KINDS = ['plain', 'idempotent', 'transactional', 'transactional', 'commit', 'abort', 'clean', 'clean', 'restart'];

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(...KINDS),
    producerId: fc.nat(1),
    keys: fc.array(fc.constantFrom(...'abc'), { minLength: 1, maxLength: 3 }),
    isTombstone: fc.boolean(),
  }),
  { maxLength: 50, size: 'max' },
);

function batchOf(keys, value, options = {}) {
  const records = [...keys].map((key) => ({ timestamp: START, key: Buffer.from(key), value }));
  return buildBatch(records, options);
}

/** Plays a history on a log that is cleaned, and on one that is not. */
function play(history) {
  const both = [testLog({ topic: COMPACTED }), testLog({ topic: COMPACTED })];
  for (const [index, { kind, producerId, keys, isTombstone }] of history.entries()) {
    for (const { log, clock, append, end } of both) {
      const known = (id) => log.activeProducers().find((producer) => producer.producerId === id);
      const as = (id) => ({
        producerId: id,
        producerEpoch: known(id)?.producerEpoch ?? 0,
        baseSequence: (known(id)?.lastSequence ?? -1) + 1,
      });
      const write = (options) => append(batchOf(keys, isTombstone ? null : Buffer.from(`${index}`), options));
      const producer = as(producerId);
      const actions = {
        plain: () => write(),
        idempotent: () => write(as(9)),
        transactional() {
          log.beginVerification({ ...producer, transactionsV2: false })?.();
          return write({ ...producer, transactional: true });
        },
        commit: () => end(producerId, 'commit', producer),
        abort: () => end(producerId, 'abort', { producerEpoch: producer.producerEpoch + Number(isTombstone) }),
        clean() {
          log.roll();
          if (log === both[0].log) log.clean();
        },
        restart: () => log.flush(),
      };
      expect(actions[kind]()).not.toBeTypeOf('string');
      log.setHighWatermark(log.logEndOffset);
      clock.time += 4;
    }
  }
  return both.map(({ log }) => log);
}

/** The table that a read_committed consumer builds, fetch by fetch. It must get to the end. */
function tableOf(log) {
  const table = {};
  for (let offset = 0; offset < log.lastStableOffset; ) {
    const { nextOffset } = log.read({ offset, upTo: log.lastStableOffset, maxBytes: 200, atLeastOneBatch: true });
    expect(nextOffset).toBeGreaterThan(offset);
    const [ahead, aborting] = [new Set(log.abortedTransactions(offset, nextOffset)), new Set()];
    for (const batch of log.batchesFrom(offset)) {
      if (batch.baseOffset >= nextOffset) break;
      for (const one of ahead)
        if (one.firstOffset <= batch.lastOffset && ahead.delete(one)) aborting.add(one.producerId);
      if (readMarker(batch)?.committed === false) aborting.delete(batch.producerId);
      if (batch.isControl || aborting.has(batch.producerId)) continue;
      for (const record of batch.records()) {
        table[record.key] = record.value === null ? undefined : `${record.value} at ${record.offset}`;
      }
    }
    offset = nextOffset;
  }
  return table;
}

test('cleaning changes nothing in the table that a consumer builds, on the leader or on a new follower', () => {
  let bytesSaved = 0;
  const property = fc.property(steps, (history) => {
    const [cleaned, whole] = play(history);
    const follower = testLog({ topic: COMPACTED }).log;
    for (const batch of cleaned.batchesFrom(0)) follower.appendAsFollower(batch);
    follower.setHighWatermark(cleaned.highWatermark);
    const sequences = (log) =>
      Object.fromEntries(
        log.activeProducers().flatMap((one) => (one.lastSequence < 0 ? [] : [[one.producerId, one.lastSequence]])),
      );
    const knowledge = (log) => [tableOf(log), log.logEndOffset, log.lastStableOffset, sequences(log)];

    expect(knowledge(cleaned)).toEqual(knowledge(whole));
    expect(knowledge(follower)).toEqual(knowledge(whole));
    bytesSaved += whole.sizeInBytes - cleaned.sizeInBytes;
  });
  fc.assert(property, SETTINGS);
  expect(bytesSaved).toBeGreaterThan(0);
});

/** A closed segment with one key twice, in two batches. */
function closedSegment(topic = {}) {
  const made = testLog({ topic: { ...COMPACTED, ...topic } });
  for (const value of '12') made.append(batchOf('a', Buffer.from(value)));
  made.log.roll();
  return made;
}

const offsetsIn = (log) => [...log.batchesFrom(0)].flatMap((batch) => batch.records().map(({ offset }) => offset));

test('a segment is not cleaned until the high watermark has passed all of it', () => {
  const { log } = closedSegment();
  log.setHighWatermark(1);
  log.clean();
  expect([offsetsIn(log), log.nextCleaningAt]).toEqual([[0, 1], Infinity]);
  log.setHighWatermark(2);
  expect(log.nextCleaningAt).toBe(START);
  log.clean();
  expect([offsetsIn(log), log.nextCleaningAt]).toEqual([[1], Infinity]);
});

test.for([
  { topic: { 'min.compaction.lag.ms': '100' }, afterMs: 100 },
  { topic: { 'max.compaction.lag.ms': '100', 'min.cleanable.dirty.ratio': '1' }, afterMs: 101 },
  { topic: { 'min.cleanable.dirty.ratio': '1' }, afterMs: Infinity },
])('with $topic cleaning is due after $afterMs ms', ({ topic, afterMs }) => {
  const { log } = closedSegment(topic);
  log.setHighWatermark(2);
  expect(log.nextCleaningAt).toBe(START + afterMs);
});

test('what is written after a cut into the clean part is dirty', () => {
  const { log, append } = closedSegment();
  log.setHighWatermark(2);
  log.clean();
  log.truncateTo(1);
  for (const value of '34') append(batchOf('a', Buffer.from(value)));
  log.roll();
  log.setHighWatermark(log.logEndOffset);
  log.clean();
  expect(offsetsIn(log)).toEqual([log.logEndOffset - 1]);
});

test('replicas that clean alike share the rebuilt batch, and those that do not have their own', () => {
  const [leader, follower, late] = Array.from({ length: 3 }, () => testLog({ topic: COMPACTED }));
  leader.append(batchOf('aab', null));
  const [original] = leader.log.batchesFrom(0);
  for (const { log } of [follower, late]) log.appendAsFollower(original);
  late.clock.time += 1;
  const [ofLeader, ofFollower, ofLate] = [leader, follower, late].map(({ log }) => {
    log.setHighWatermark(3);
    log.roll();
    log.clean();
    return [...log.batchesFrom(0)][0];
  });

  expect(ofFollower).toBe(ofLeader);
  expect([original.recordCount, ofLeader.recordCount]).toEqual([3, 2]);
  expect([ofLeader.deleteHorizon, ofLate.deleteHorizon]).toEqual([START + 10, START + 11]);
});
