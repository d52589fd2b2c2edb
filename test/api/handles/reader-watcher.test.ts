import { describe, expect, test } from 'vitest';
import { ReaderWatcher } from '../../../src/api/handles/traffic/reader-watcher.js';
import { createRequest } from '../../../src/kafka/protocol/apis.js';

function watch() {
  const watcher = new ReaderWatcher({ watch() {}, onRecord() {}, topicName: () => undefined });
  const consumer = (process) => {
    const link = { process, incarnation: {}, isOpen: true };
    return {
      fetch(fetchOffset) {
        const topics = [{ topic: 'orders', partitions: [{ partition: 0, fetchOffset }] }];
        watcher.requested(link, createRequest('Fetch', { topics }, { version: 11 }));
      },
      commit(committedOffset, { lands }) {
        const topics = [{ name: 'orders', partitions: [{ partitionIndex: 0, committedOffset, errorCode: 0 }] }];
        const request = createRequest('OffsetCommit', { groupId: 'billing', topics }, { version: 7 });
        watcher.requested(link, request);
        if (lands) watcher.applied(link, request, { api: 'OffsetCommit', body: { topics } });
      },
    };
  };
  return { consumer, leftBehind: () => watcher.commitsLeftBehind('billing').map(({ offset }) => offset) };
}

test('a topic that a share consumer fetches is read', () => {
  const topicId = '0b1f6a52-7c1d-4e0a-9d55-3f2a8c6e4b10';
  const watcher = new ReaderWatcher({
    watch() {},
    onRecord() {},
    topicName: (id) => (id === topicId ? 'jobs' : undefined),
  });
  expect(watcher.isRead('jobs')).toBe(false);
  watcher.requested(
    { process: 'worker', incarnation: {}, isOpen: true },
    createRequest('ShareFetch', { topics: [{ topicId }] }, { version: 1 }),
  );
  expect(watcher.isRead('jobs')).toBe(true);
  expect(watcher.topicsRead).toEqual(['jobs']);
});

describe('a commit that its consumer has gone on from', () => {
  test.for([
    [false, [5]],
    [true, []],
  ])('is left behind only if it was lost (lands: %s)', ([lands, offsets]) => {
    const { consumer, leftBehind } = watch();
    const first = consumer('first');
    first.commit(5, { lands });
    first.fetch(5);
    expect(leftBehind()).toEqual(offsets);
  });

  test('does not hide a lower one that lands later', () => {
    const { consumer, leftBehind } = watch();
    const first = consumer('first');
    first.commit(5, { lands: false });
    first.fetch(5);
    consumer('second').commit(3, { lands: true });
    expect(leftBehind()).toEqual([]);
  });

  test('does not stand in for the one that is owed after the records were read again', () => {
    const { consumer, leftBehind } = watch();
    const first = consumer('first');
    first.commit(5, { lands: false });
    for (const offset of [5, 0, 5]) first.fetch(offset);
    expect(leftBehind()).toEqual([]);
  });
});
