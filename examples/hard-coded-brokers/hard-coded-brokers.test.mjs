import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

// Any host on port 9092 leads to the cluster. For another port, list it in `addresses`.
const options = { topics: { orders: {}, invoices: {} }, faults: ['crash'] };

const scenario = (file) => async (kafka) => {
  // Each start evaluates the file anew, so the module's producer does not outlive its process.
  kafka.run(new URL(file, import.meta.url), { name: 'billing' });
  await kafka.group('billing').ready();
  const orders = kafka.topic('orders');
  await orders.append({ key: 'a', value: { total: 5 } });
  await expect(orders).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
};

test('starting at the end loses an order', async () => {
  const buggy = scenario('./buggy.mjs');
  await expect(explore(buggy, options)).rejects.toThrow(/billing crashed .*Fetch[\s\S]*Never delivered/);
});

test('starting at the beginning loses none', async () => {
  const corrected = scenario('./corrected.mjs');
  expect(await explore(corrected, options)).toMatchObject({ exhaustive: true });
});
