import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';
import { startPaymentProvider } from '../support/payment-provider.mjs';

const options = { topics: { orders: {} }, faults: ['lost-response', 'error'] };
const provider = await startPaymentProvider();

const scenario = (file) => async (kafka) => {
  provider.reset();
  await kafka.topic('orders').append({ key: 'a', value: { customer: 'ann', total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { PAY_URL: provider.url } });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged);
};

test('a retry without a key charges twice', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    "the answer to payments's POST /charges was lost",
  );
});

test('a retry with a key charges once', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
