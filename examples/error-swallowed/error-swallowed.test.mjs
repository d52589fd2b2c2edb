import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';
import { startPaymentProvider } from '../support/payment-provider.mjs';

const options = { topics: { orders: {} } };
const provider = await startPaymentProvider();

const scenario = (file) => async (kafka) => {
  provider.reset();
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { PAY_URL: provider.url } });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged);
};

test('an order is lost once its retries have run out', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    /^'a' is never delivered .* if the server went down .*\n.*payments logged: Charging order a failed/,
  );
});

test('an error that is thrown loses none', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
