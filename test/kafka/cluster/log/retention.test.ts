import { expect, test } from 'vitest';
import { START, testLog } from './support/test-log.js';

const offsetsIn = (log) => [...log.batchesFrom(0)].map(({ baseOffset }) => baseOffset);

/** Three segments of one record, a second apart. */
function threeSegments(topic = {}) {
  const made = testLog({ topic: { 'segment.ms': '500', 'retention.ms': '5000', ...topic } });
  for (const offset of [0, 1, 2]) made.write({ timestamp: START + 1000 * offset });
  made.log.setHighWatermark(3);
  return made;
}

test('a segment goes once it is older than retention.ms, and not at that very age', () => {
  const { log, clock } = threeSegments();
  clock.time = START + 6000;
  log.deleteExpiredSegments();
  expect([log.logStartOffset, offsetsIn(log), log.expiresAt]).toEqual([1, [1, 2], START + 6001]);
});

test('nothing at or above the high watermark goes', () => {
  const { log, clock } = threeSegments();
  log.setHighWatermark(2);
  clock.time += 60_000;
  log.deleteExpiredSegments();
  expect([offsetsIn(log), log.expiresAt]).toEqual([[2], Infinity]);
});

test('a retention of -1 is for ever', () => {
  expect(threeSegments({ 'retention.ms': '-1' }).log.expiresAt).toBe(Infinity);
});

test('a segment without timestamps is as old as its last write', () => {
  const { log, clock, write } = testLog({ topic: { 'retention.ms': '5000' } });
  write({ timestamp: -1 });
  clock.time += 1000;
  write({ timestamp: -1 });
  log.setHighWatermark(2);
  expect(log.expiresAt).toBe(START + 6001);
});

test('an emptied log keeps its end and its producers, also through a power cut', () => {
  const { log, clock, write } = testLog({ topic: { 'retention.ms': '5000' } });
  const batch = { producerId: 7, producerEpoch: 0, baseSequence: 0, count: 2 };
  write(batch);
  log.setHighWatermark(2);
  clock.time += 60_000;
  log.deleteExpiredSegments();
  write();
  log.loseUnflushed();

  expect(log).toMatchObject({ logStartOffset: 2, logEndOffset: 2, highWatermark: 2, sizeInBytes: 0 });
  expect(write({ ...batch, baseSequence: 5 })).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER');
  expect(write({ ...batch, baseSequence: 2 })).toBe(2);
});

test('an open transaction whose records went holds the last stable offset at the start', () => {
  const { log, clock, write, writeInTransaction } = testLog({ topic: { 'segment.ms': '500', 'retention.ms': '5000' } });
  writeInTransaction(7, 0);
  clock.time += 6000;
  write();
  log.setHighWatermark(2);
  log.deleteExpiredSegments();
  expect(log).toMatchObject({ logStartOffset: 1, lastStableOffset: 1, highWatermark: 2 });
});

test("a follower takes its leader's start, even inside a segment", () => {
  const { log, write } = testLog();
  for (const offset of [0, 1, 2]) write({ timestamp: START + offset });
  log.setHighWatermark(3);
  log.deleteBefore(2);
  expect([offsetsIn(log), log.offsetForTimestamp(START)?.offset]).toEqual([[2], 2]);
  expect([log.epochAt(1), log.epochAt(2)]).toEqual([undefined, 0]);
});

test('a log that is cut below its start begins again there', () => {
  const { log, write } = threeSegments();
  log.deleteBefore(2);
  log.truncateTo(1);
  expect(log).toMatchObject({ logStartOffset: 1, logEndOffset: 1, highWatermark: 1, latestEpoch: undefined });
  expect(write()).toBe(1);
});

test('an aborted transaction is forgotten with the segment of its marker, and not before', () => {
  const { log, clock, write, writeInTransaction, end } = testLog({
    topic: { 'segment.ms': '500', 'retention.ms': '5000' },
  });
  writeInTransaction(7, 0);
  clock.time += 1000;
  end(7, 'abort');
  clock.time += 1000;
  write();
  log.setHighWatermark(3);
  const abortedAt = (time) => {
    clock.time = time;
    log.deleteExpiredSegments();
    return [log.logStartOffset, log.abortedTransactions(0, 3)];
  };
  expect(abortedAt(START + 5001)).toEqual([1, [{ producerId: 7, firstOffset: 0 }]]);
  expect(abortedAt(START + 6001)).toEqual([2, []]);
});
