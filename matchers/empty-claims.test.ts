import { describe, expect, test, vi } from 'vitest';
import { startCluster } from '../src/api/start-kafka.js';
import { cluster, copier } from '../test/api/support/cluster.js';
import './runners/vitest.mjs';

const SOON = { timeout: '5s' };

async function billed() {
  const kafka = await cluster({ topics: { orders: {}, invoices: {} } });
  await kafka.topic('orders').append({ key: 'a', value: 1 });
  kafka.run(copier(), { name: 'billing' });
  await kafka.group('billing').ready();
  return kafka;
}

describe('a claim that would prove nothing is an error', () => {
  test('of at most once, where the sink knows the records by other names', async () => {
    const orders = (await billed()).topic('orders');
    const charge = vi.fn();
    charge({ id: 'a' });
    charge({ id: 'a' });
    await expect(expect(orders).toBeDeliveredAtMostOnce(charge, SOON)).rejects.toThrow(
      /no identity of the source[\s\S]*\{ by \}/,
    );
    await expect(orders).not.toBeDeliveredAtMostOnce(charge, { by: { sink: ({ id }) => id } });
  });

  test('of a topic delivered to itself', async () => {
    const kafka = await billed();
    await expect(expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('orders'))).rejects.toThrow(
      'both source and sink',
    );
  });

  test.for([
    ['Produce', { topic: 'invoice' }, /"invoice" does not exist.*invoices, orders/],
    ['OffsetCommit', { group: 'biling' }, /"biling" does not exist.*billing/],
    ['Produce', { process: 'biling' }, /No process is called "biling"/],
  ])('of no %s that matches %j', async ([api, match, message]) => {
    const kafka = await billed();
    await expect(expect(kafka).not.toHaveReceived(api, match)).rejects.toThrow(message);
    await expect(expect(kafka).toHaveReceived(api, { ...match, times: 0 }, SOON)).rejects.toThrow(message);
  });

  test('of offsets in a misspelt topic', async () => {
    const group = (await billed()).group('billing');
    await expect(expect(group).not.toHaveCommitted({ order: { 0: 1 } })).rejects.toThrow('"order" does not exist');
    await expect(expect(group).toHaveCommitted({ order: {} }, SOON)).rejects.toThrow('"order" does not exist');
  });
});

test.for([
  ['two arguments', (topic) => topic.append({ value: 1 }, { value: 2 }), 'one array of them'],
  ['a promise', (topic) => topic.append({ value: Promise.resolve(1) }), 'something that JSON can hold'],
  ['a nested Map', (topic) => topic.append({ value: { lines: new Map([[1, 2]]) } }), 'something that JSON can hold'],
])('append refuses %s, of which it would lose something', async ([, append, message]) => {
  await expect(append((await cluster()).topic('orders'))).rejects.toThrow(message);
});

test("a runner's timeout can tell what a matcher has found so far", async () => {
  const { kafka, describeActivity, abandon } = await startCluster({ topics: { orders: {}, invoices: {} } }, {});
  await kafka.topic('orders').append({ key: 'a', value: 1 });
  const matcher = expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'));
  const ending = expect(matcher).rejects.toThrow('The cluster stopped');
  await vi.waitFor(() =>
    expect(describeActivity()).toMatch(/toBeDeliveredExactlyOnce.*still running[\s\S]*Never delivered:\s+'a'/),
  );
  await abandon();
  await ending;
});
