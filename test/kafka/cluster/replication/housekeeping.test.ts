import { expect, test } from 'vitest';
import { Random } from '../../../../src/base/random.js';
import { Cluster } from '../../../../src/kafka/cluster/cluster.js';
import { buildBatch } from '../../../../src/kafka/protocol/records/build-batch.js';
import { Scheduler } from '../../../../src/sim/events/scheduler.js';

const COMPACTED = { 'cleanup.policy': 'compact', 'segment.ms': '1' };

/** One broker with one partition, to which the same key was written in three segments. */
function threeSegments(overrides, config = {}) {
  const clock = new Scheduler(1000);
  const steps = { pass: (_step, proceed) => proceed() };
  const environment = { clock, steps, random: new Random(0), owners: new Map(), emit() {} };
  const cluster = new Cluster({ brokerIds: [1], config, racks: new Map(), features: {} }, environment);
  clock.flush();
  const topic = { name: 'a', numPartitions: 1, replicationFactor: 1, assignments: [], overrides };
  cluster.broker(1).controller.ask(
    ({ topics }) => topics.create(topic, { validateOnly: false }),
    () => {},
  );
  clock.flush();
  const { leadership, log } = cluster.broker(1).replicas.find('a', 0);
  for (const timestamp of [100, 200, 300]) {
    leadership.append(buildBatch([{ timestamp, key: Buffer.from('k'), value: Buffer.alloc(1) }]), 1, {
      origin: 'client',
    });
  }
  clock.flush();

  /** When each timer fired, counted from the broker's start, until none is left. */
  function firings() {
    const times = [];
    while (clock.nextDueAt < Infinity && times.length < 10) {
      times.push(clock.nextDueAt - 1000);
      clock.advanceTo(clock.nextDueAt);
    }
    return times;
  }
  return { log, firings, offsets: () => [...log.batchesFrom(0)].map(({ baseOffset }) => baseOffset) };
}

test.for([
  { when: 'at its first round', topic: {}, times: [15_000], left: [1, 2] },
  {
    when: 'at the first round after the lag',
    topic: { 'min.compaction.lag.ms': '3600000' },
    times: [3_600_000],
    left: [1, 2],
  },
  {
    when: 'never for a log that is clean enough',
    topic: { 'min.cleanable.dirty.ratio': '1' },
    times: [],
    left: [0, 1, 2],
  },
  {
    when: 'once to clean and once for retention',
    topic: { 'cleanup.policy': 'compact,delete', 'retention.ms': '60000' },
    times: [15_000, 60_000],
    left: [],
  },
])('the cleaner wakes $when', ({ topic, times, left }) => {
  const { firings, offsets } = threeSegments({ ...COMPACTED, ...topic });
  expect([firings(), offsets()]).toEqual([times, left]);
});

test('without the cleaner a compacted log is neither cleaned nor deleted', () => {
  const topic = { ...COMPACTED, 'cleanup.policy': 'compact,delete', 'retention.ms': '1' };
  const { firings, offsets } = threeSegments(topic, { 'log.cleaner.enable': 'false' });
  expect([firings(), offsets()]).toEqual([[], [0, 1, 2]]);
});
