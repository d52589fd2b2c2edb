import { describe, expect } from 'vitest';
import { clients, confluentClient } from '../support/clients.js';
import { BRISK, notingRevoked, oneEach, PATIENT, setUpConsumers, sizes } from '../support/consumer-apps.js';
import { test } from '../support/test.js';

describe.for(clients)('$library in a classic group', (client) => {
  test('of seven consumers of six partitions, one is idle', async ({ kafka, name }) => {
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, client, 6);
    const consumers = Array.from({ length: 7 }, () => start());
    expect(sizes(await shares(7))).toEqual([0, 1, 1, 1, 1, 1, 1]);
    await topic.append(oneEach('order', 6));
    await kafka.until(() => consumers.flatMap(({ seen }) => seen).length >= 6, PATIENT);
    expect(sizes(consumers.map(({ seen }) => seen))).toEqual([0, 1, 1, 1, 1, 1, 1]);
  });

  test('a member that leaves hands its partitions over at once, from its commits on', async ({ kafka, name }) => {
    const { topic, group, start, shares } = await setUpConsumers({ kafka, name }, client, 2, {
      ...BRISK,
      sessionTimeout: 600_000,
    });
    const [staying, leaving] = [start(), start()];
    expect(sizes(await shares(2))).toEqual([1, 1]);
    await topic.append(oneEach('before', 2));
    await kafka.until(
      async () => staying.seen.length + leaving.seen.length === 2 && (await group.lag()) === 0,
      PATIENT,
    );

    await leaving.process.stop();
    await shares(1);
    await topic.append(oneEach('after', 2));
    await kafka.until(() => staying.seen.length >= 3, PATIENT);
    expect([...staying.seen, ...leaving.seen].sort()).toEqual(['after 0', 'after 1', 'before 0', 'before 1']);
  });

  test('a member that crashes keeps its partitions until its session ends', async ({ kafka, name }) => {
    const { topic, group, start, shares } = await setUpConsumers({ kafka, name }, client, 2, BRISK);
    const [surviving, crashing] = [start(), start()];
    await shares(2);
    await crashing.process.crash();
    expect((await group.describe()).members).toHaveLength(2);

    await topic.append(oneEach('order', 2));
    await kafka.until(() => new Set(surviving.seen).size === 2, PATIENT);
    expect(sizes(await shares(1))).toEqual([2]);
    expect(crashing.seen).toEqual([]);
  });

  test('in an eager rebalance, a member reads nothing until it has rejoined', async ({ kafka, name }) => {
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, client, 4, {
      ...BRISK,
      sessionTimeout: 30_000,
    });
    const first = start();
    await shares(1);
    const rejoin = kafka.onRequest('JoinGroup', { process: first.process }).hold();
    const second = start();
    await rejoin.reached(PATIENT);
    await topic.append(oneEach('order', 4));
    await kafka.clock.advance('2s');
    expect(first.seen).toEqual([]);

    await rejoin.release();
    await kafka.until(() => first.seen.length + second.seen.length >= 4, PATIENT);
    expect(sizes([first.seen, second.seen])).toEqual([2, 2]);
  });
});

describe.concurrent('what only Confluent’s client speaks', () => {
  test('in a cooperative rebalance, a member reads on and gives up only what moves', async ({ kafka, name }) => {
    const settings = { ...BRISK, sessionTimeout: 30_000, partitionAssigners: ['cooperative-sticky'] };
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 4, settings);
    const revoked = [];
    const first = start({ native: { rebalance_cb: notingRevoked(revoked) } });
    await shares(1);
    const rejoin = kafka.onRequest('JoinGroup', { process: first.process }).hold();
    start();
    await rejoin.reached(PATIENT);
    await topic.append(oneEach('order', 4));
    await kafka.until(() => first.seen.length === 4, PATIENT);

    await rejoin.release();
    await kafka.until(async () => sizes(await shares(2)).join() === '2,2', PATIENT);
    expect(revoked).toHaveLength(2);
  });

  test('a static member that restarts within its session causes no rebalance', async ({ kafka, name }) => {
    const { topic, group, start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 2, {
      ...BRISK,
      sessionTimeout: 45_000,
    });
    const revoked = [];
    const steady = start({ native: { 'group.instance.id': 'steady', rebalance_cb: notingRevoked(revoked) } });
    const restarting = start({ native: { 'group.instance.id': 'restarting' } });
    await shares(2);
    await topic.append(oneEach('before', 2));
    await kafka.until(() => steady.seen.length === 1 && restarting.seen.length === 1, PATIENT);
    const revokedBefore = [...revoked];
    const restartingMember = async () =>
      (await group.describe()).members.find(({ id }) => id.startsWith('restarting-'));
    const before = await restartingMember();

    await restarting.process.stop();
    await restarting.process.restart();
    await topic.append(oneEach('after', 2));
    await kafka.until(() => [steady, restarting].every(({ seen }) => seen.at(-1).startsWith('after')), PATIENT);
    const after = await restartingMember();
    expect(after.id).not.toBe(before.id);
    expect(after.assignment).toEqual(before.assignment);
    expect(revoked).toEqual(revokedBefore);
  });
});
