import { createServer } from 'node:http';
import { kafkaTest } from 'kafka-double/vitest';
import { expect, vi } from 'vitest';
import { startBilling, topics } from './support/billing.js';

const test = kafkaTest({ topics });

test('a crash before the commit bills twice', async ({ kafka }) => {
  // SAMPLE docs/concepts/processes.md#processes
  await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a' }, { key: 'a' }]);
});

test('a crash point lies between two steps', async ({ kafka }) => {
  const [order, chargeCard, markAsPaid] = ['a', vi.fn(), vi.fn()];
  const crash = kafka.onPoint('charged').crash();
  kafka.run(async () => {
    // SAMPLE docs/concepts/processes.md#crash-points
  });
  await crash.reached();
  await kafka.settle();
  expect(chargeCard).toHaveBeenCalledOnce();
  expect(markAsPaid).not.toHaveBeenCalled();
});

test("the app's server answers", async ({ kafka }) => {
  const shop = kafka.run(
    () => void createServer((_, response) => response.writeHead(202).end()).listen(0, '127.0.0.1'),
  );
  // SAMPLE docs/concepts/processes.md#an-apps-own-server
});
