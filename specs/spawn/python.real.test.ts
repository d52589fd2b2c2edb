import { fileURLToPath } from 'node:url';
import { explore } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { beforeAll, expect } from 'vitest';
import { pythonWithClient } from './python.js';

const APP = fileURLToPath(new URL('billing.py', import.meta.url));
const OPTIONS = { target: 'double', topics: { orders: {}, invoices: {} } };
const CRASHES = { ...OPTIONS, faults: ['crash'] };
const PATIENT = { realTimeout: '60s' };
/** librdkafka's default. */
const SESSION_MS = 45_000;

const test = kafkaTest(OPTIONS);
let python;

beforeAll(async () => {
  python = await pythonWithClient();
});

async function startBilling(kafka, keys, ...flags) {
  await kafka.topic('orders').append(keys.map((key) => ({ key, value: key })));
  return kafka.spawn(python, [APP, ...flags], { name: 'billing' });
}

test.for([
  ['onRequest', 'Produce', ['a', 'b']],
  ['onResponse', 'Produce', ['a', 'a', 'b']],
  ['onRequest', 'OffsetCommit', ['a', 'a', 'b']],
  ['onResponse', 'OffsetCommit', ['a', 'b']],
])('a Python app that crashes %s %s writes %j', async ([when, api, keys], { kafka }) => {
  kafka[when](api).crash();
  const billing = await startBilling(kafka, ['a', 'b']);
  expect(await billing.exited(PATIENT)).toBeNull();
  const lead = () => kafka.clock.now() - performance.now();
  const leadAtCrash = lead();

  await billing.restart();
  await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 2 } }, PATIENT);
  await expect(kafka.topic('invoices')).toHaveRecords(
    keys.map((key) => ({ key })),
    PATIENT,
  );
  // SIGKILL ran no `finally`, so the dead member had to expire, and the clock jumped there.
  expect(kafka.history().filter(({ api }) => api === 'LeaveGroup')).toEqual([]);
  expect(lead()).toBeGreaterThan(leadAtCrash + SESSION_MS / 10);

  await billing.stop();
  expect(await billing.exited()).toBe(0);
  await expect(kafka).toHaveReceived('LeaveGroup', { times: 1 });
});

const scenario =
  (...flags) =>
  async (kafka) => {
    await startBilling(kafka, ['a'], ...flags);
    await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'), { realTimeout: '15s' });
    await expect(kafka.group('billing')).toHaveNoLag(PATIENT);
  };

test('explore finds the crash that loses an order of a Python app', async () => {
  await expect(explore(scenario('--commit-first'), CRASHES)).rejects.toThrow(
    'billing crashed after OffsetCommit for billing, before Produce to invoices',
  );
});

test('explore crashes a sound Python app at each of its points, and says that its runs may not repeat', async () => {
  const report = await explore(scenario(), CRASHES);
  expect(report).toMatchObject({ exhaustive: true, failures: [], deterministic: false });
});
