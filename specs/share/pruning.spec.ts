import { expect } from 'vitest';
import { decodeVersioned } from '../support/groups.js';
import { ACCEPT, withQueue } from '../support/share-groups.js';
import { testOnOwnCluster } from '../support/test.js';

const test = withQueue(
  testOnOwnCluster({
    brokers: 1,
    config: {
      'offsets.topic.num.partitions': 1,
      'share.coordinator.state.topic.num.partitions': 1,
      'share.coordinator.snapshot.update.records.per.snapshot': 0,
      'share.coordinator.state.topic.prune.interval.ms': 300,
      'share.coordinator.cold.partition.snapshot.interval.ms': 1000,
    },
  }),
);

test('the state of an idle share partition shrinks to one snapshot, which is enough to go on', async ({
  kafka,
  newQueue,
}) => {
  const queue = await newQueue();
  await queue.write(2);
  const reader = await queue.reader();
  expect(await reader.take()).toEqual(['0-1 #1']);
  for (const offset of [0, 1]) expect(await reader.acknowledge([offset, offset, ACCEPT])).toBe('NONE');

  const state = kafka.topic('__share_group_state').partition(0);
  await kafka.waitFor(async () => {
    const snapshots = (await state.records()).map(
      ({ bytes }) => decodeVersioned('ShareSnapshotValue', bytes.value).data,
    );
    expect(snapshots).toHaveLength(1);
    // So it was written again while idle.
    expect(snapshots[0].writeTimestamp).toBeGreaterThan(snapshots[0].createTimestamp);
  });
  await queue.write(1);
  const quiet = await state.describe();
  await kafka.clock.advance(2500);
  expect(await state.describe()).toEqual(quiet);

  await kafka.broker(1).stop();
  await kafka.broker(1).restart();
  expect(await (await queue.reader()).take()).toEqual(['2-2 #1']);
});
