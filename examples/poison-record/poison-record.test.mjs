import 'kafka-double/vitest';
import { DEFAULT_FAULTS, explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {}, invoices: {}, 'dead-letters': {} }, faults: [...DEFAULT_FAULTS, 'poison'] };

const scenario = (file) => async (kafka) => {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'billing' });
  await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
};

test('a bad record blocks all that follow it', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    /^billing keeps crashing if a tombstone came before key=a in orders/,
  );
});

test('a bad record that is set aside blocks none', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
