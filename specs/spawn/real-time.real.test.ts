import { fileURLToPath } from 'node:url';
import { kafkaTest } from 'kafka-double/vitest';
import { beforeAll, describe } from 'vitest';
import { pythonWithClient } from './python.js';

const APP = fileURLToPath(new URL('auto_commit.py', import.meta.url));

const test = kafkaTest({ target: 'double', topics: { orders: {}, invoices: {} } });
let python;

beforeAll(async () => {
  python = await pythonWithClient();
});

describe.concurrent('a Python app in real time, with default options', () => {
  async function startBilling(kafka, keys, ...flags) {
    await kafka.topic('orders').append(keys.map((key) => ({ key, value: key })));
    kafka.spawn(python, [APP, ...flags], { name: 'billing', env: { KAFKA_DOUBLE_CHILD_CLOCK: 'off' } });
    return { orders: kafka.topic('orders'), invoices: kafka.topic('invoices') };
  }

  test('is waited for until its auto commit, which has its true time', async ({ kafka, expect }) => {
    const [clockAtStart, realAtStart] = [kafka.clock.now(), performance.now()];
    const { orders, invoices } = await startBilling(kafka, ['a']);
    await expect(orders).toBeDeliveredExactlyOnce(invoices);
    expect(await kafka.group('billing').lag()).toBe(0);
    expect(kafka.clock.now() - clockAtStart).toBeGreaterThan(1000);
    expect(kafka.clock.now() - clockAtStart).toBeLessThanOrEqual(performance.now() - realAtStart + 1000);
  });

  test('gets a verdict though it never commits', async ({ kafka, expect }) => {
    const { orders, invoices } = await startBilling(kafka, ['a'], '--never-commit');
    await expect(orders).toBeDeliveredExactlyOnce(invoices);
  });

  test('has no lag in the end, where it commits only what it has written', async ({ kafka, expect }) => {
    await startBilling(kafka, ['a'], '--linger=8000', '--store-after');
    await expect(kafka.group('billing')).toHaveNoLag();
  });

  test.for([
    ['writes after its commit', ['--work=8']],
    ['writes after its commit, under KIP-848', ['--work=8', '--protocol=consumer']],
    ['is slow to poll', ['--first-poll-after=8', '--protocol=consumer']],
  ])('is not taken for one that writes nothing if it %s', async ([, flags], { kafka, expect }) => {
    const { invoices } = await startBilling(kafka, ['a'], ...flags);
    await expect(expect(invoices).toHaveRecords([])).rejects.toThrow('not after the system had run on');
  });

  test('is caught repeating its last record, which it has committed by then', async ({ kafka, expect }) => {
    const { invoices } = await startBilling(kafka, ['a', 'a'], '--work=7');
    await expect(expect(invoices).toHaveRecords([{ key: 'a' }])).rejects.toThrow('not after the system had run on');
  });
});
