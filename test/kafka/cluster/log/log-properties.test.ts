import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMarker } from '../../../../src/kafka/protocol/records/marker.js';
import { START, testLog } from './support/test-log.js';

const SETTINGS = { seed: 20_260_101, numRuns: 150 };
// Timestamps wander within 100 ms, so segments roll often.
const OPTIONS = { topic: { 'segment.ms': '30' } };
const KINDS = ['plain', 'idempotent', 'transactional', 'transactional', 'commit', 'abort', 'elect', 'replicate'];

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(...KINDS, 'truncate', 'restart'),
    producerId: fc.nat(2),
    count: fc.integer({ min: 1, max: 3 }),
    pick: fc.nat(100),
  }),
  { maxLength: 50, size: 'max' },
);

function play(history) {
  const { log, write, writeInTransaction, end } = testLog(OPTIONS);
  let leaderEpoch = 0;
  for (const { kind, producerId, count, pick } of history) {
    const known = (id) => log.activeProducers().find((producer) => producer.producerId === id);
    const next = (id) => (known(id)?.lastSequence ?? -1) + 1;
    const producerEpoch = known(producerId)?.producerEpoch ?? 0;
    const actions = {
      plain: () => write({ count, timestamp: START + pick }),
      idempotent: () => write({ producerId: 9, producerEpoch: 0, baseSequence: next(9), count }),
      transactional: () => writeInTransaction(producerId, next(producerId), { producerEpoch, count }),
      commit: () => end(producerId, 'commit', { producerEpoch }),
      abort: () => end(producerId, 'abort', { producerEpoch: producerEpoch + 1 }),
      elect: () => log.assignEpoch(++leaderEpoch),
      replicate: () => log.setHighWatermark(log.highWatermark + count * 2),
      truncate: () => log.truncateTo(Math.max(0, log.logEndOffset - (pick % 8))),
      restart: () => log.flush(),
    };
    expect(actions[kind]()).not.toBeTypeOf('string');
  }
  return log;
}

/** Every transaction in a log, found the slow way. */
function transactionsOf(log) {
  const all = [];
  for (const batch of log.batchesFrom(0)) {
    const { producerId, baseOffset } = batch;
    const open = all.find((known) => known.producerId === producerId && known.markerOffset === Infinity);
    const marker = readMarker(batch);
    if (marker && open) Object.assign(open, { markerOffset: baseOffset, aborted: !marker.committed });
    if (!marker && !open && batch.isTransactional)
      all.push({ producerId, firstOffset: baseOffset, markerOffset: Infinity });
  }
  return all;
}

test('whatever was truncated, a log knows what a new follower learns from its batches', () => {
  const knowledge = (log) => ({
    producers: log.activeProducers().sort((a, b) => a.producerId - b.producerId),
    lastStableOffset: log.lastStableOffset,
    aborted: log.abortedTransactions(0, log.logEndOffset),
    epochs: Array.from({ length: log.logEndOffset }, (_, offset) => log.epochAt(offset)),
    size: log.sizeInBytes,
    latest: log.offsetOfMaxTimestamp(),
  });
  const property = fc.property(steps, (history) => {
    const log = play(history);
    const follower = testLog(OPTIONS).log;
    for (const batch of log.batchesFrom(0)) follower.appendAsFollower(batch);
    follower.setHighWatermark(log.highWatermark);
    expect(knowledge(log)).toEqual(knowledge(follower));
  });
  fc.assert(property, SETTINGS);
});

test('the last stable offset and the aborted list are what a scan finds', () => {
  const property = fc.property(steps, fc.nat(30), fc.nat(30), (history, from, length) => {
    const log = play(history);
    const transactions = transactionsOf(log);
    const unstable = transactions.filter(({ markerOffset }) => markerOffset >= log.highWatermark);
    expect(log.lastStableOffset).toBe(Math.min(log.highWatermark, ...unstable.map(({ firstOffset }) => firstOffset)));

    const upTo = from + length + 1;
    const overlapping = transactions
      .filter(({ aborted, firstOffset, markerOffset }) => aborted && firstOffset < upTo && markerOffset >= from)
      .sort((a, b) => a.markerOffset - b.markerOffset)
      .map(({ producerId, firstOffset }) => ({ producerId, firstOffset }));
    expect(log.abortedTransactions(from, upTo)).toEqual(overlapping);
  });
  fc.assert(property, SETTINGS);
});

test('a timestamp finds the record that a scan finds', () => {
  const property = fc.property(steps, fc.nat(101), (history, afterMs) => {
    const log = play(history);
    const timestamp = START + afterMs;
    const records = [...log.batchesFrom(0)].flatMap((batch) => batch.records());
    const first = records.find((record) => record.timestamp >= timestamp);
    expect(log.offsetForTimestamp(timestamp)).toEqual(
      first && { offset: first.offset, timestamp: first.timestamp, leaderEpoch: log.epochAt(first.offset) },
    );
  });
  fc.assert(property, SETTINGS);
});
