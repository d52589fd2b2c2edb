import { describe, expect, test } from 'vitest';
import { Random } from '../../../src/base/random.js';
import { Cluster } from '../../../src/kafka/cluster/cluster.js';
import { autoCreateTopic } from '../../../src/kafka/cluster/internal-topics.js';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { Scheduler } from '../../../src/sim/events/scheduler.js';

function start(pass = (_step, proceed) => proceed()) {
  const clock = new Scheduler(0);
  const environment = { clock, steps: { pass }, random: new Random(0), owners: new Map(), emit() {} };
  const cluster = new Cluster({ brokerIds: [1, 2, 3], config: {}, racks: new Map(), features: {} }, environment);
  const act = (deed) => {
    const result = deed();
    clock.flush();
    return result;
  };
  const create = (name, brokerIds, overrides = {}) => {
    const topic = {
      name,
      numPartitions: -1,
      replicationFactor: -1,
      assignments: [{ partitionIndex: 0, brokerIds }],
      overrides,
    };
    act(() => cluster.broker(1).controller.ask(({ topics }) => topics.create(topic, { validateOnly: false }), ignore));
  };
  const leadership = (id, topic) => cluster.broker(id).replicas.find(topic, 0).leadership;
  const write = (id, topic) =>
    act(() => leadership(id, topic).append(buildBatch([{ timestamp: clock.now() }]), 1, { origin: 'client' }));
  const logEnds = (topic) => [...cluster.replicaLogs(topic, 0)].map(([id, log]) => [id, log.logEndOffset]);
  clock.flush();
  return { cluster, clock, act, create, leadership, write, logEnds };
}

function ignore() {}

const FOLLOWER_POLL_MS = 500;

describe('an idle cluster', () => {
  test('has no timers, also once it has recovered from a failure', () => {
    const { cluster, clock, act, create, write, logEnds } = start();
    create('orders', [1, 2, 3], { 'retention.ms': '-1' });
    write(1, 'orders');
    clock.advanceTo(FOLLOWER_POLL_MS);
    expect(clock.nextDueAt).toBe(Number.POSITIVE_INFINITY);

    act(() => cluster.machine(1).crash({ loseUnflushed: true }));
    act(() => cluster.machine(1).start(ignore));
    clock.advanceTo(3_600_000);
    expect(cluster.metadata.partition('orders', 0)).toMatchObject({ leader: 1, isr: [1, 2, 3] });
    expect(Object.fromEntries(logEnds('orders'))).toEqual({ 1: 1, 2: 1, 3: 1 });
    expect(clock.nextDueAt).toBe(Number.POSITIVE_INFINITY);
  });

  test('sleeps until the retention check that has something to delete, and then for good', () => {
    const { clock, create, write } = start();
    create('orders', [1, 2, 3]);
    write(1, 'orders');
    clock.advanceTo(FOLLOWER_POLL_MS);
    expect(clock.nextDueAt).toBe(7 * 86_400_000 + 30_000);
    clock.advanceTo(clock.nextDueAt);
    expect(clock.nextDueAt).toBe(Number.POSITIVE_INFINITY);
  });

  test('has no logs for the partitions of an internal topic that nobody used', () => {
    const { cluster, act } = start();
    for (const topic of ['__consumer_offsets', '__transaction_state']) {
      act(() => autoCreateTopic(cluster.broker(1), topic, { presence: 'simulated' }));
      const logCounts = cluster.metadata
        .topic(topic)
        .partitions.map((_, index) => cluster.replicaLogs(topic, index).size);
      expect(logCounts).toEqual(Array(50).fill(0));
    }
  });
});

test('a stopped cluster leaves no timer behind', () => {
  const { cluster, clock, act, create, write } = start();
  create('orders', [1, 2, 3]);
  act(() => cluster.machine(3).isolate());
  write(1, 'orders');
  expect(clock.nextDueAt).toBeLessThan(Number.POSITIVE_INFINITY);

  act(() => cluster.stop());
  expect(clock.nextDueAt).toBe(Number.POSITIVE_INFINITY);
});

test('a run that never registered cannot make a crash look like a clean shutdown', () => {
  const { cluster, clock, act, create, write } = start();
  create('orders', [1, 2], { 'min.insync.replicas': '2' });
  write(1, 'orders');
  act(() => cluster.machine(2).crash({ loseUnflushed: true }));
  act(() => cluster.machine(2).start(ignore));
  act(() => cluster.machine(2).stop(ignore));
  act(() => cluster.machine(1).stop(ignore));
  clock.advanceTo(60_000);

  act(() => cluster.machine(2).start(ignore));
  expect(cluster.metadata.partition('orders', 0)).toMatchObject({ leader: -1, elr: [1] });
});

test('a write is NOT_ENOUGH_REPLICAS_AFTER_APPEND if the ISR shrinks between its commit and its answer', () => {
  const { cluster, act, create, write, leadership } = start();
  create('orders', [1, 2], { 'min.insync.replicas': '2' });
  write(1, 'orders');
  expect(leadership(1, 'orders').acknowledgement(1)).toBe(Errors.NONE);

  act(() => cluster.machine(2).stop(ignore));
  expect(leadership(1, 'orders').acknowledgement(1)).toBe(Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
});

test('a broker that was down deletes the logs of a topic that is gone', () => {
  const { cluster, act, create, write } = start();
  create('orders', [1, 2]);
  write(1, 'orders');
  act(() => cluster.machine(2).stop(ignore));
  act(() => cluster.broker(1).controller.ask(({ topics, image }) => topics.delete(image.topic('orders')), ignore));
  expect([1, 2].map((id) => cluster.machine(id).disk.partitions().length)).toEqual([0, 1]);

  act(() => cluster.machine(2).start(ignore));
  expect(cluster.machine(2).disk.partitions()).toEqual([]);
});

test('a broker learns nothing past a held change, and cannot follow a leader that it has not heard of', () => {
  let holdNext = false;
  let release;
  const { cluster, act, create, write, logEnds } = start((step, proceed) => {
    if (holdNext && step.broker === 3 && !release) release = proceed;
    else proceed();
  });
  create('orders', [1, 2, 3]);
  holdNext = true;
  create('later', [1]);
  act(() => cluster.machine(1).stop(ignore));
  write(2, 'orders');
  const { metadata } = cluster.broker(3);
  expect([metadata.topic('later'), metadata.partition('orders', 0).leader]).toEqual([undefined, 1]);
  expect(Object.fromEntries(logEnds('orders'))).toMatchObject({ 2: 1, 3: 0 });

  act(release);
  expect([metadata.topic('later').name, metadata.partition('orders', 0).leader]).toEqual(['later', 2]);
  expect(Object.fromEntries(logEnds('orders'))).toMatchObject({ 2: 1, 3: 1 });
});

test('allowing unclean elections for an offline partition takes effect at the next periodic check', () => {
  const { cluster, clock, act, create } = start();
  create('orders', [1, 2]);
  for (const id of [2, 1]) act(() => cluster.machine(id).stop(ignore));
  act(() => cluster.machine(2).start(ignore));
  const overrides = { 'unclean.leader.election.enable': 'true' };
  const allow = ({ configs, image }) => configs.setTopicOverrides(image.topic('orders'), overrides);
  act(() => cluster.broker(2).controller.ask(allow, ignore));

  clock.advanceTo(299_999);
  expect(cluster.metadata.partition('orders', 0)).toMatchObject({ leader: -1 });
  clock.advanceTo(300_000);
  expect(cluster.metadata.partition('orders', 0)).toMatchObject({ leader: 2 });
});
