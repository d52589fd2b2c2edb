import avro from 'avsc';
import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import * as billing from './support/billing.js';

const test = kafkaTest({ brokers: 2 });

test('reads what it appended', async ({ kafka }) => {
  // SAMPLE docs/reference/topics-and-groups.md#topics
  expect(Object.fromEntries(records.map(({ key, value }) => [key, value]))).toEqual({ a: '{"total":5}', b: null });
});

test('encodes and decodes', async ({ kafka }) => {
  const orderType = avro.Type.forSchema({ type: 'record', name: 'Order', fields: [{ name: 'total', type: 'int' }] });
  // SAMPLE docs/reference/topics-and-groups.md#topics:2
  await orders.append({ value: { total: 5 } });
  expect(await orders.records()).toMatchObject([{ value: { total: 5 }, bytes: { value: Buffer.of(10) } }]);
});

test('a consumer that would start at the end starts at the beginning', async ({ kafka }) => {
  const startBilling = (brokers: string[]) => billing.startBilling(brokers, { fromBeginning: false });
  await kafka.createTopic('invoices');
  await kafka.topic('orders').append({ key: 'a', value: '5' });
  // SAMPLE docs/reference/topics-and-groups.md#groups
  await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a' }]);
});
