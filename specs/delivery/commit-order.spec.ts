import { crashPoint } from 'kafka-double';
import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { runThroughCrash, topicWith, worker } from '../support/delivery.js';
import { test } from '../support/test.js';

describe.for(clients)('$library', { concurrent: true }, (client) => {
  test('a crash between a side effect and its commit applies that record twice', async ({ kafka, name }) => {
    const orders = await topicWith(kafka, name('orders'), ['a', 'b', 'c', 'd']);
    const applied = [];
    const app = worker(client, { topic: orders.name, groupId: name('billing') }, async ({ key, commit }) => {
      applied.push(key);
      await crashPoint('applied');
      await commit();
    });

    kafka.onPoint('applied', { skip: 1 }).crash();
    await runThroughCrash(kafka, app);

    await expect(orders).toBeDeliveredAtLeastOnce(() => applied);
    await expect(orders).not.toBeDeliveredAtMostOnce(() => applied);
    expect(applied).toEqual(['a', 'b', 'b', 'c', 'd']);
  });

  test('a crash between a commit and its side effect loses that record', async ({ kafka, name }) => {
    const orders = await topicWith(kafka, name('orders'), ['a', 'b', 'c', 'd']);
    const group = kafka.group(name('billing'));
    const applied = [];
    const app = worker(client, { topic: orders.name, groupId: group.id }, async ({ key, commit }) => {
      await commit();
      applied.push(key);
    });

    kafka.onResponse('OffsetCommit', { group: group.id, skip: 1 }).crash();
    await runThroughCrash(kafka, app);

    // This holds from the start, so it is running on that sits out the dead member's session.
    await expect(orders).toBeDeliveredAtMostOnce(() => applied);
    await expect(group).toHaveNoLag();
    await expect(orders).not.toBeDeliveredAtLeastOnce(() => applied);
    expect(applied).toEqual(['a', 'c', 'd']);
  });

  test("committing a record's own offset brings the last record back after each restart", async ({ kafka, name }) => {
    const orders = await topicWith(kafka, name('orders'), ['a', 'b', 'c']);
    const group = kafka.group(name('billing'));
    const handled = [];
    const app = kafka.run(
      worker(client, { topic: orders.name, groupId: group.id }, async ({ key, offset, commit }) => {
        await commit(offset);
        handled.push(key);
      }),
    );

    for (const count of [3, 4]) {
      await kafka.until(() => handled.length === count);
      await app.stop();
      await app.restart();
    }

    await kafka.until(() => handled.length === 5);
    await expect(group).toHaveCommitted({ [orders.name]: { 0: 2 } });
    expect(handled).toEqual(['a', 'b', 'c', 'c', 'c']);
    expect(await group.lag()).toBe(1);
  });
});
