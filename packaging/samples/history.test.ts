import { readFileSync, writeFileSync } from 'node:fs';
import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { startBilling, topics } from './support/billing.js';

const test = kafkaTest({ topics });

test('writes a page', async ({ kafka }) => {
  await kafka.topic('orders').append({ value: 'marmalade' });
  // SAMPLE docs/reference/history.md#the-html-timeline
  expect(readFileSync('timeline.html', 'utf8')).toMatch(/^<!doctype html>.*orders/s);
});

test('ignores a seek forwards', async ({ kafka }) => {
  const billing = kafka.run(({ brokers }) => startBilling(brokers, { fromBeginning: false }));
  await kafka.group('billing').ready();
  await billing.crash();
  await kafka.topic('orders').append({ key: 'skipped', value: '5' });
  await billing.restart();
  await kafka.group('billing').ready();
  await kafka.topic('orders').append({ key: 'read', value: '7' });
  await expect(kafka.group('billing')).toHaveNoLag();
  // SAMPLE docs/reference/history.md#anomalies
  await expect(expect(kafka).toHaveNoAnomalies()).rejects.toThrow('commit-past-unread');
});
