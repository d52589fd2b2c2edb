import { describe, expect, test } from 'vitest';
import { START, testLog } from '../support/test-log.js';

const producer = { producerId: 7, producerEpoch: 0 };
const verification = { ...producer, baseSequence: 0, transactionsV2: false };

describe('a producer', () => {
  const broker = { 'producer.id.expiration.ms': '1000', 'producer.id.expiration.check.interval.ms': '300' };

  test('expires at the first check after its time is up, and is then a stranger', () => {
    const { log, clock, write } = testLog({ broker });
    write({ ...producer, baseSequence: 0 });
    clock.time = START + 1199;
    expect(write({ ...producer, baseSequence: 0 })).toBe(0);
    clock.time = START + 1200;
    expect(log.activeProducers()).toEqual([]);
    expect(write({ ...producer, baseSequence: 0 })).toBe(1);
  });

  test('with old timestamps lasts until the next check', () => {
    const { log, clock, write } = testLog({ broker });
    clock.time = START + 400;
    write({ ...producer, baseSequence: 0, timestamp: 1 });
    clock.time = START + 599;
    expect(log.activeProducers()).toHaveLength(1);
    clock.time = START + 600;
    expect(log.activeProducers()).toEqual([]);
  });

  test('does not expire in a transaction', () => {
    const { log, clock, writeInTransaction } = testLog({ broker });
    writeInTransaction(7, 0);
    clock.time += 1e9;
    expect(log.activeProducers()).toMatchObject([{ producerId: 7, currentTxnStartOffset: 0 }]);
  });

  test('can retry only its last batch after a controlled shutdown', () => {
    const { log, write } = testLog();
    for (const baseSequence of [0, 1]) write({ ...producer, baseSequence });
    log.flush();
    expect([1, 0].map((baseSequence) => write({ ...producer, baseSequence }))).toEqual([
      1,
      'OUT_OF_ORDER_SEQUENCE_NUMBER',
    ]);
  });

  test('must write again what was truncated', () => {
    const { log, write } = testLog();
    for (const baseSequence of [0, 1, 2]) write({ ...producer, baseSequence });
    log.truncateTo(1);
    const answers = [2, 0, 1].map((baseSequence) => write({ ...producer, baseSequence }));
    expect([answers, log.logEndOffset]).toEqual([['OUT_OF_ORDER_SEQUENCE_NUMBER', 0, 1], 2]);
  });
});

describe('a transactional write', () => {
  const first = { ...producer, baseSequence: 0, transactional: true };

  test('needs a confirmed verification, unless that is switched off', () => {
    const { log, write } = testLog();
    expect(write(first)).toBe('INVALID_TXN_STATE');
    const confirm = log.beginVerification(verification);
    expect(write(first)).toBe('INVALID_TXN_STATE');
    confirm();
    expect(write(first)).toBe(0);
    expect(log.beginVerification(verification)).toBeUndefined();
    expect(testLog({ broker: { 'transaction.partition.verification.enable': 'false' } }).write(first)).toBe(0);
  });

  test('is refused when a marker overtook its verification', () => {
    const { log, write, end } = testLog();
    const confirm = log.beginVerification(verification);
    end(7, 'abort');
    log.beginVerification(verification);
    confirm();
    expect(write(first)).toBe('INVALID_TXN_STATE');
  });

  test("under version 2 outlives the previous transaction's marker", () => {
    const { log, write, end } = testLog();
    const confirm = log.beginVerification({ ...verification, producerEpoch: 1, transactionsV2: true });
    end(7, 'commit', { producerEpoch: 1, transactionVersion: 2 });
    confirm();
    expect(write({ ...first, producerEpoch: 1 })).toBe(1);
  });

  test('cannot overtake one that is still being verified', () => {
    const { log, writeInTransaction } = testLog();
    log.beginVerification(verification);
    expect([1, 0, 1].map((sequence) => writeInTransaction(7, sequence))).toEqual([
      'OUT_OF_ORDER_SEQUENCE_NUMBER',
      0,
      1,
    ]);
  });

  test('of a stranger starts at 0 under version 2, and anywhere before it', () => {
    const { writeInTransaction } = testLog();
    expect(writeInTransaction(7, 5, { transactionsV2: true })).toBe('OUT_OF_ORDER_SEQUENCE_NUMBER');
    expect(writeInTransaction(8, 5)).toBe(0);
  });

  test('cannot be followed by a plain one', () => {
    const { write, writeInTransaction } = testLog();
    writeInTransaction(7, 0);
    expect(write({ ...producer, baseSequence: 1 })).toBe('INVALID_TXN_STATE');
  });
});

describe('a marker', () => {
  test('fences older producers and coordinators', () => {
    const { writeInTransaction, end } = testLog();
    end(7, 'abort', { producerEpoch: 1, coordinatorEpoch: 3 });
    expect(writeInTransaction(7, 0)).toBe('INVALID_PRODUCER_EPOCH');
    expect(end(7, 'commit', { coordinatorEpoch: 3 })).toBe('INVALID_PRODUCER_EPOCH');
    expect(end(7, 'commit', { producerEpoch: 1, coordinatorEpoch: 2 })).toBe('TRANSACTION_COORDINATOR_FENCED');
  });

  test('of version 2 may be repeated, but not into the next transaction', () => {
    const { writeInTransaction, end } = testLog();
    const commit = () => end(7, 'commit', { producerEpoch: 1, transactionVersion: 2 });
    writeInTransaction(7, 0);
    expect([commit(), commit()]).toEqual([1, 2]);
    writeInTransaction(7, 0, { producerEpoch: 1 });
    expect(commit()).toBe('INVALID_PRODUCER_EPOCH');
  });

  test('moves the last stable offset only once it is replicated, and no longer once it is lost', () => {
    const { log, write, writeInTransaction, end } = testLog();
    write();
    writeInTransaction(7, 0);
    end(7, 'abort');
    log.setHighWatermark(2);
    expect(log.lastStableOffset).toBe(1);
    log.setHighWatermark(3);
    expect([log.lastStableOffset, log.abortedTransactions(2, 3)]).toEqual([3, [{ producerId: 7, firstOffset: 1 }]]);
    log.truncateTo(2);
    expect([log.lastStableOffset, log.abortedTransactions(0, 2)]).toEqual([1, []]);
  });
});
