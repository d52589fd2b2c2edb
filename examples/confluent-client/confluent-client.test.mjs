import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import * as buggy from './buggy.mjs';
import * as corrected from './corrected.mjs';

const test = kafkaTest({ topics: { orders: {}, invoices: {} } });
// A native client lives in real time, where a busy machine can be slow.
const patiently = { realTimeout: '60s' };

/** A rule picks the place, which takes one run where `explore` would take many. */
async function runUntilInvoiceIsLost(kafka, { startBilling }) {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  const lost = kafka.onRequest('Produce').drop();
  const billing = kafka.run(startBilling, { name: 'billing' });
  await lost.reached(patiently);
  return billing;
}

test('committing after produce loses an order', async ({ kafka }) => {
  const billing = await runUntilInvoiceIsLost(kafka, buggy);
  await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 1 } }, patiently);
  await billing.crash();
  await billing.restart();
  await kafka.group('billing').ready(patiently);
  await expect(kafka.topic('invoices')).toHaveRecords([], patiently);
});

test('committing on the delivery report loses none', async ({ kafka }) => {
  const billing = await runUntilInvoiceIsLost(kafka, corrected);
  await expect(kafka.group('billing')).toHaveCommitted({}, patiently);
  await billing.crash();
  await billing.restart();
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'), patiently);
  await expect(kafka.group('billing')).toHaveNoLag(patiently);
});
