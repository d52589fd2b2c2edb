import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { startBilling, topics } from './support/billing.js';

const test = kafkaTest({ topics: { ...topics, 'dead-letters': {} } });

test('they hold', async ({ kafka }) => {
  await kafka.topic('orders').append({ key: 'a', value: { due: 5 } });
  kafka.run(({ brokers }) => startBilling(brokers));
  // SAMPLE docs/reference/matchers.md#matchers
});

test('they hold for each kind of sink', async ({ kafka }) => {
  const [orders, invoices, deadLetters] = ['orders', 'invoices', 'dead-letters'].map((name) => kafka.topic(name));
  const db = { query: async (sql: string) => (await invoices.records()).map(({ key }) => ({ id: key })) };
  await orders.append({ key: 'a', value: { due: 5 } });
  kafka.run(({ brokers }) => startBilling(brokers));
  // SAMPLE docs/reference/matchers.md#sources-sinks-and-identities
});
