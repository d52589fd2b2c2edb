import { crashPoint } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { describe, expect } from 'vitest';
import { kafkajsClient } from '../../specs/support/clients.js';
import { valuesOf } from '../../specs/support/faults.js';
import { Errors, RawClient } from '../../specs/support/raw-client.js';

const test = kafkaTest({ brokers: 3, topics: { orders: { replicas: 3 }, refunds: { replicas: 3 } } });

describe('points', () => {
  const counter = (kafka, passed, name = 'counter') =>
    kafka.run(
      async () => {
        for (const count of [1, 2, 3]) {
          await crashPoint('counted');
          passed.push(count);
        }
      },
      { name },
    );

  test('a crash ends the process there', async ({ kafka }) => {
    const passed = [];
    const rule = kafka.onPoint('counted', { skip: 1 }).crash();
    expect(await counter(kafka, passed).exited()).toBeNull();
    expect(passed).toEqual([1]);
    expect(rule.requests).toEqual([{ name: 'counted', process: 'counter' }]);
  });

  test('a hold stops only the process that it names', async ({ kafka }) => {
    const [held, free] = [[], []];
    const rule = kafka.onPoint('counted', { process: 'held' }).hold();
    const app = counter(kafka, held, 'held');
    await counter(kafka, free).result();
    await rule.reached();
    expect([held, free]).toEqual([[], [1, 2, 3]]);
    await expect(rule.release({ fail: 'REQUEST_TIMED_OUT' })).rejects.toThrow('only a request or a response');
    await rule.release();
    await app.result();
    expect(held).toEqual([1, 2, 3]);
  });

  test('a process that crashed while it was held does not go on', async ({ kafka }) => {
    const passed = [];
    const rule = kafka.onPoint('counted').hold();
    const app = counter(kafka, passed);
    await rule.reached();
    await app.crash();
    await rule.release();
    await kafka.clock.advance('1s');
    expect(passed).toEqual([]);
  });

  test('a delay passes on the clock', async ({ kafka }) => {
    const startedAt = kafka.clock.now();
    kafka.onPoint('counted', { times: 2 }).delay('1m');
    await counter(kafka, []).result();
    expect(kafka.clock.now() - startedAt).toBe(120_000);
  });
});

describe('steps', () => {
  const commit = (kafka) =>
    kafka.run(async ({ brokers }) => {
      const producer = await kafkajsClient.producer(brokers, { transactionalId: 'billing' });
      const transaction = await producer.transaction();
      await transaction.send({ topic: 'orders', messages: [{ value: 'order' }] });
      await transaction.send({ topic: 'refunds', messages: [{ value: 'refund' }] });
      await transaction.commit();
    });
  const visible = async (kafka) => [
    ...(await valuesOf(kafka.topic('orders'))),
    ...(await valuesOf(kafka.topic('refunds'))),
  ];

  test('a held marker leaves a committed transaction half visible', async ({ kafka }) => {
    const rule = kafka.onStep('txn-markers', { topic: 'refunds', transactionalId: 'billing' }).hold();
    await commit(kafka).result();
    await rule.reached();
    expect(await visible(kafka)).toEqual(['order']);
    await rule.release();
    expect(await visible(kafka)).toEqual(['order', 'refund']);
  });

  test('a crash takes down the broker at the step, and the transaction still completes', async ({ kafka }) => {
    const rule = kafka.onStep('txn-markers').crash();
    commit(kafka)
      .result()
      .catch(() => {});
    await rule.reached();
    const [{ broker }] = rule.requests;
    expect(kafka.history()).toContainEqual(expect.objectContaining({ machine: broker, change: 'crashed' }));
    await kafka.waitFor(async () => expect(await visible(kafka)).toEqual(['order', 'refund']));
  });

  test('a broker whose metadata is held goes on naming the old leader', async ({ kafka }) => {
    const partition = kafka.topic('orders').partition(0);
    const { leader, replicas } = await partition.describe();
    const [next, stale] = replicas.filter((id) => id !== leader);
    const connection = await new RawClient(kafka).connect(stale);
    const leaderThere = async () =>
      (await connection.call('Metadata', { topics: [{ name: 'orders' }] })).topics[0].partitions[0].leaderId;
    const rule = kafka.onStep('metadata', { broker: stale }).hold();

    const moved = partition.moveLeader(next);
    await rule.reached();
    expect(await leaderThere()).toBe(leader);
    await rule.release();
    await moved;
    expect(await leaderThere()).toBe(next);
  });

  test('a coordinator whose load is delayed says that it is loading', async ({ kafka }) => {
    const raw = new RawClient(kafka);
    const { brokerId } = await raw.coordinatorOf('group', 'billing');
    const successor = await raw.connect((brokerId % 3) + 1);
    const ask = async () => (await successor.call('DescribeGroups', { groups: ['billing'] }, 5)).groups[0].errorCode;
    const rule = kafka.onStep('coordinator-load', { topic: '__consumer_offsets' }).delay('1m');

    const moved = kafka.group('billing').moveCoordinator(successor.brokerId);
    await rule.reached();
    expect(await ask()).toBe(Errors.COORDINATOR_LOAD_IN_PROGRESS);
    await moved;
    await kafka.clock.advance('1m');
    expect(await ask()).toBe(Errors.NONE);
  });
});
