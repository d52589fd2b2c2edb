import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {}, invoices: {} } };

const scenario = (file) => async (kafka) => {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'billing' });
  await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
};

test('a record that is skipped during a deploy is committed', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    /^'a' is never delivered .* if billing got SIGTERM/,
  );
});

test('a service that finishes its work loses none', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
