import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';
import { startPaymentProvider } from '../support/payment-provider.mjs';

const options = { topics: { orders: {} } };
const provider = await startPaymentProvider();

const scenario = (file) => async (kafka) => {
  provider.reset();
  const redis = await kafka.redis();
  await kafka.topic('orders').append({ key: 'a', value: { customer: 'ann', total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { REDIS_URL: redis.url, PAY_URL: provider.url } });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged);
};

test('an order that is claimed first is never paid', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    'payments crashed after SET paid:a, before POST /charges',
  );
});

test('an order that is marked last is paid once', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
