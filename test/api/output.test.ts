import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import '../../matchers/runners/vitest.mjs';
import { explore, withKafka } from '../../src/index.js';
import { cluster, never } from './support/cluster.js';

const SHOWN = 'Output of billing:\n  no database';

async function complain(kafka, then = () => {}) {
  const app = () => {
    console.error('no database');
    setTimeout(then, 5);
  };
  await kafka.run(app, { name: 'billing' }).result();
}

test.for([
  ['a matcher', (kafka) => expect(kafka.topic('orders')).toHaveRecords([{ key: 'a' }])],
  ['a wait', (kafka) => kafka.wait(never(), { timeout: '1s' })],
  ['any assertion', () => assert.equal(1, 2)],
])('the failure of %s shows, once, what the app printed', async ([, fail]) => {
  const error = await withKafka((kafka) => complain(kafka).then(() => fail(kafka)), { topics: { orders: {} } })().catch(
    (thrown) => thrown,
  );
  expect(error.message.split(SHOWN)).toHaveLength(2);
});

test('so does that of stop(), and that of an exploration', async () => {
  const kafka = await cluster();
  await complain(kafka, () => process.exit(3));
  await kafka.clock.advance(5);
  await expect(kafka.stop()).rejects.toThrow(SHOWN);
  await expect(explore((one) => complain(one).then(() => assert.fail('wrong')))).rejects.toThrow(
    /Output of billing:\s+no database/,
  );
});

test('only the last lines are shown, across restarts', async () => {
  const kafka = await cluster();
  let line = 0;
  const app = kafka.run(() => Array.from({ length: 15 }, () => console.log(`line ${++line}`)));
  await app.exited();
  await app.restart();
  await expect(kafka.wait(never(), { timeout: 1 })).rejects.toThrow(
    /app:\n {2}…\n {2}line 12\n.*line 15\n {2}\(started again\)\n {2}line 16\n.*line 30\n/s,
  );
});
