import { expect, test } from 'vitest';
import { explore } from '../../src/index.js';
import { cluster, copier, keysOf } from './support/cluster.js';

const topics = { orders: { replicas: [[0, 1, 2]] }, invoices: { replicas: [[1, 2, 0]] } };

test('broker 0 can coordinate, be matched by a rule, crash and be named in the timeline', async () => {
  const kafka = await cluster({ brokers: [0, 1, 2], topics });
  const rule = kafka.onRequest('Produce', { broker: 0 }).crash(kafka.broker(0));
  kafka.run(copier());
  await kafka.group('billing').ready();
  await kafka.group('billing').moveCoordinator(0);
  await kafka.topic('orders').append({ key: 'a', value: '1' });
  await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).length > 0);
  expect(rule.hits).toBe(0);

  await kafka.topic('invoices').partition(0).moveLeader(0);
  await kafka.topic('orders').append({ key: 'b', value: '2' });
  await rule.reached();
  await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).includes('b'));
  expect(kafka.timeline()).toMatch(/broker 0 .*crashed/);
});

test('an exploration crashes broker 0 too', async () => {
  const scenario = async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: '1' });
    kafka.run(copier());
    await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).length > 0);
    if (kafka.history().some((event) => event.type === 'machine' && event.machine === 0)) crashes++;
  };
  let crashes = 0;
  await explore(scenario, { brokers: [0, 1, 2], topics, faults: ['broker-crash'] });
  expect(crashes).toBeGreaterThan(0);
});

test("ids may be as high as the controller's usual one, and higher", async () => {
  const kafka = await cluster({ brokers: [1000, 2 ** 31 - 2], topics: { orders: {} } });
  expect((await kafka.topic('orders').partition(0).describe()).replicas.sort()).toEqual([1000, 2 ** 31 - 2]);
});
