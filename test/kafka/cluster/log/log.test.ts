import { describe, expect, test } from 'vitest';
import { readBatches } from '../../../../src/kafka/protocol/records/record-batch.js';
import { START, testLog } from './support/test-log.js';

const ONE_MIB = { 'segment.bytes': '1048576' };
const offsetsOf = ({ records }) => readBatches(records).map(({ baseOffset }) => baseOffset);
const read = (log, options) =>
  log.read({ offset: 0, upTo: log.logEndOffset, maxBytes: 2 ** 30, atLeastOneBatch: false, ...options });

describe('reading', () => {
  const { log, write } = testLog();
  for (let batch = 0; batch < 3; batch++) write({ count: 2 });
  const size = log.sizeInBytes / 3;

  test('starts at the batch that holds the offset, and stops before the bound', () => {
    expect(offsetsOf(read(log, { offset: 1, upTo: 4 }))).toEqual([0, 2]);
    expect(log.bytesBetween(1, 4)).toBe(2 * size);
    expect(read(log, { offset: 6 })).toEqual({ records: [], sizeInBytes: 0, nextOffset: 6 });
  });

  test('cuts a later batch at the limit, and never the first', () => {
    const cut = read(log, { maxBytes: size + 20 });
    expect([cut.records.map(({ length }) => length), cut.sizeInBytes, cut.nextOffset]).toEqual([
      [size, 20],
      size + 20,
      2,
    ]);
    expect(read(log, { maxBytes: 20 }).sizeInBytes).toBe(0);
    expect(read(log, { maxBytes: 0, atLeastOneBatch: true }).sizeInBytes).toBe(size);
  });

  test('gives a follower and a fetch the very bytes that the leader holds', () => {
    const follower = testLog().log;
    for (const batch of log.batchesFrom(0)) follower.appendAsFollower(batch);
    expect(read(follower).records[1]).toBe(read(log).records[1]);
    expect(() => follower.appendAsFollower([...log.batchesFrom(4)][0])).toThrow('orders-0 ends at 6');
  });
});

describe('segments', () => {
  test('roll when the next batch would not fit, and a read stays within one', () => {
    const { log, write } = testLog({ topic: ONE_MIB });
    for (let batch = 0; batch < 5; batch++) write({ bytes: 400_000 });
    expect([0, 2, 4].map((offset) => offsetsOf(read(log, { offset })))).toEqual([[0, 1], [2, 3], [4]]);
    expect(log.bytesBetween(1, 5)).toBe((log.sizeInBytes / 5) * 4);
  });

  test("roll by their records' time, not the clock's", () => {
    const { log, clock, write } = testLog({ topic: { 'segment.ms': '1000' } });
    write({ timestamp: START });
    clock.time += 5000;
    write({ timestamp: START + 1000 });
    write({ timestamp: START + 1001 });
    expect(offsetsOf(read(log))).toEqual([0, 1]);
  });
});

describe('a power cut', () => {
  const survivors = ({ log }) => {
    log.loseUnflushed();
    return log.logEndOffset;
  };

  test('takes all by default, but for rolled segments and what a shutdown flushed', () => {
    const fixture = testLog({ topic: ONE_MIB });
    fixture.write();
    fixture.clock.time += 86_400_000;
    expect(survivors(fixture)).toBe(0);
    for (let batch = 0; batch < 3; batch++) fixture.write({ bytes: 400_000 });
    expect(survivors(fixture)).toBe(2);
    fixture.write();
    fixture.log.flush();
    expect(survivors(fixture)).toBe(3);
  });

  test('spares every flush.messages records', () => {
    const fixture = testLog({ topic: { 'flush.messages': '3' } });
    for (let batch = 0; batch < 8; batch++) fixture.write();
    expect(survivors(fixture)).toBe(6);
  });

  test.for([
    [1199, 0],
    [1200, 1],
  ])('after %i ms spares %i, as flush.ms acts only when the flusher wakes', ([elapsedMs, expected]) => {
    const fixture = testLog({ topic: { 'flush.ms': '1000' }, broker: { 'log.flush.scheduler.interval.ms': '400' } });
    fixture.write();
    fixture.clock.time += elapsedMs;
    fixture.write();
    expect(survivors(fixture)).toBe(expected);
  });
});

test('an epoch ends where the next that was used begins', () => {
  const { log, write } = testLog();
  for (const [epoch, count] of [
    [2, 2],
    [3, 0],
    [5, 3],
    [7, 0],
  ]) {
    log.assignEpoch(epoch);
    if (count > 0) write({ count });
  }
  const ends = [-1, 1, 2, 3, 5, 6, 7, 8].map((epoch) => Object.values(log.endOffsetForEpoch(epoch) ?? {}).join('@'));
  expect(ends).toEqual(['', '1@0', '2@2', '2@2', '5@5', '5@5', '7@5', '']);
  expect([0, 1, 2, 5].map((offset) => log.epochAt(offset))).toEqual([2, 2, 5, 7]);

  log.truncateTo(5);
  expect(log.latestEpoch).toBe(5);
  log.setHighWatermark(99);
  log.truncateTo(3);
  expect([log.latestEpoch, log.logEndOffset, log.highWatermark]).toEqual([2, 2, 2]);
});
