import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { keysOf, runThroughCrash, topicWith, worker } from '../support/delivery.js';
import { test } from '../support/test.js';

async function setUp(kafka, name) {
  const [orders, deadLetters] = await Promise.all([
    topicWith(kafka, name('orders'), ['a', 'poison', 'c']),
    kafka.createTopic(name('dead-letters')),
  ]);
  const group = kafka.group(name('billing'));
  const applied = [];
  const handle = async ({ key, value, producer }) => {
    if (key === 'poison') await producer.send({ topic: deadLetters.name, messages: [{ key, value }] });
    else applied.push(key);
  };
  return {
    orders,
    deadLetters,
    group,
    applied,
    handle,
    settings: { topic: orders.name, groupId: group.id, producer: {} },
  };
}

describe.for(clients)('$library', { concurrent: true }, (client) => {
  test('a poison record is lost in a crash between its commit and its dead letter', async ({ kafka, name }) => {
    const { orders, deadLetters, group, applied, handle, settings } = await setUp(kafka, name);
    const app = worker(client, settings, async (record) => {
      await record.commit();
      await handle(record);
    });

    kafka.onRequest('Produce', { topic: deadLetters.name }).crash();
    await runThroughCrash(kafka, app);

    await expect(group).toHaveNoLag();
    await expect(orders).not.toBeDeliveredAtLeastOnce([() => applied, deadLetters]);
    expect(applied).toEqual(['a', 'c']);
    expect(await keysOf(deadLetters)).toEqual([]);
  });

  test('a poison record is only duplicated in a crash between its dead letter and its commit', async ({
    kafka,
    name,
  }) => {
    const { orders, deadLetters, applied, handle, settings } = await setUp(kafka, name);
    const app = worker(client, settings, async (record) => {
      await handle(record);
      await record.commit();
    });

    kafka.onResponse('Produce', { topic: deadLetters.name }).crash();
    await runThroughCrash(kafka, app);

    await expect(orders).toBeDeliveredAtLeastOnce([() => applied, deadLetters]);
    expect(applied).toEqual(['a', 'c']);
    expect(await keysOf(deadLetters)).toEqual(['poison', 'poison']);
  });
});
