import 'kafka-double/vitest';
import { DEFAULT_FAULTS, explore } from 'kafka-double';
import { expect, test } from 'vitest';
import { startPaymentProvider } from '../support/payment-provider.mjs';

const options = { topics: { orders: {} }, faults: [...DEFAULT_FAULTS, 'duplicate'] };
const provider = await startPaymentProvider();

const scenario = (file) => async (kafka) => {
  provider.reset();
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { PAY_URL: provider.url } });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged);
};

test('a key made from the offset charges a copy again', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    /^'a' is delivered .* more than once if the record key=a in orders came twice/,
  );
});

test('a key made from the order charges once', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
