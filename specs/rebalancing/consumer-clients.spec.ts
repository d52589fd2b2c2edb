import { describe, expect } from 'vitest';
import { confluentClient, kafkajsClient } from '../support/clients.js';
import { BRISK, notingRevoked, oneEach, PATIENT, setUpConsumers, sizes } from '../support/consumer-apps.js';
import { test } from '../support/test.js';

const native = (settings) => ({ native: { 'group.protocol': 'consumer', ...settings } });

describe.concurrent('Confluent’s client in a consumer group', () => {
  test('when a member joins, the others give up only what moves', async ({ kafka, name }) => {
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 4);
    const revoked = [];
    const first = start(native({ rebalance_cb: notingRevoked(revoked) }));
    await shares(1);
    await topic.append(oneEach('before', 4));
    await kafka.until(() => first.seen.length === 4, PATIENT);
    const second = start(native());
    const handover = kafka.onResponse('ConsumerGroupHeartbeat', { process: second.process }).hold();
    await kafka.until(() => revoked.length > 0, PATIENT);
    await topic.append(oneEach('after', 4));
    await kafka.until(() => first.seen.length >= 6, PATIENT);
    expect([revoked.length, first.seen.length, second.seen]).toEqual([2, 6, []]);

    await handover.release();
    expect(sizes(await shares(2))).toEqual([2, 2]);
    await kafka.until(() => first.seen.length + second.seen.length >= 8, PATIENT);
    expect(second.seen.sort()).toEqual(revoked.map((partition) => `after ${partition}`).sort());
  });

  test('of seven consumers of six partitions, one is idle', async ({ kafka, name }) => {
    const { start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 6);
    for (let count = 0; count < 7; count++) start(native());
    expect(sizes(await shares(7))).toEqual([0, 1, 1, 1, 1, 1, 1]);
  });

  test('rebalance() takes partitions from a member, and gives them back', async ({ kafka, name }) => {
    const { group, start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 4);
    const revoked = [];
    start(native({ rebalance_cb: notingRevoked(revoked) }));
    await group.ready(PATIENT);
    await shares(1);
    await group.rebalance();
    await kafka.until(() => revoked.length > 0, PATIENT);
    expect([revoked.length, sizes(await shares(1))]).toEqual([2, [4]]);
  });

  test('a static member that restarts gets its partitions back, and nobody else notices', async ({ kafka, name }) => {
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, confluentClient, 2);
    const restarting = start(native({ 'group.instance.id': 'restarting' }));
    await shares(1);
    const revoked = [];
    const steady = start(native({ rebalance_cb: notingRevoked(revoked) }));
    await shares(2);
    await restarting.process.stop();
    await topic.append(oneEach('order', 2));
    await restarting.process.restart();
    await kafka.until(() => steady.seen.length + restarting.seen.length >= 2, PATIENT);
    expect(sizes([steady.seen, restarting.seen])).toEqual([1, 1]);
    expect(revoked).toEqual([]);
  });

  test('subscribes by regular expression', async ({ kafka, name }) => {
    const { topic, start } = await setUpConsumers({ kafka, name }, confluentClient, 1);
    await topic.append({ value: 'matched' });
    const { seen } = start({ ...native(), topics: [new RegExp(`^${name('ord.*')}`)] });
    await kafka.until(() => seen.length > 0, PATIENT);
    expect(seen).toEqual(['matched']);
  });

  test('shares a group with kafkajs, and leaves it to kafkajs again', async ({ kafka, name }) => {
    const { topic, start, shares } = await setUpConsumers({ kafka, name }, kafkajsClient, 2);
    const old = start({ ...BRISK, sessionTimeout: 30_000 });
    await shares(1);
    const modern = start(native(), confluentClient);
    await shares(2);
    await topic.append(oneEach('mixed', 2));
    await kafka.until(() => old.seen.length === 1 && modern.seen.length === 1, PATIENT);

    await modern.process.stop();
    await shares(1);
    await topic.append(oneEach('classic', 2));
    await kafka.until(() => old.seen.length >= 3, PATIENT);
    expect([...old.seen, ...modern.seen].sort()).toEqual(['classic 0', 'classic 1', 'mixed 0', 'mixed 1']);
  });
});
