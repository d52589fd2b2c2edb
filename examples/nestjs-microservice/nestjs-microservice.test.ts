import 'kafka-double/vitest';
import { explore, type Kafka } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {}, invoices: {} } };

const scenario = (VERSION: string) => async (kafka: Kafka) => {
  const orders = kafka.topic('orders');
  await orders.append({ key: 'a', value: { id: 'a', total: 5 } });
  kafka.run(new URL('./main.ts', import.meta.url), { name: 'billing', env: { VERSION } });
  await expect(orders).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
};

test('awaiting an Observable loses an order', async () => {
  await expect(explore(scenario('buggy'), options)).rejects.toThrow(
    /billing crashed .*OffsetCommit for billing-server[\s\S]*Never delivered/,
  );
});

test('awaiting its last value loses none', async () => {
  expect(await explore(scenario('corrected'), options)).toMatchObject({ exhaustive: true });
});
