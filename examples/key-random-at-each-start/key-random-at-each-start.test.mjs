import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';
import { startPaymentProvider } from '../support/payment-provider.mjs';

const options = { topics: { orders: {} }, faults: ['crash'] };
const provider = await startPaymentProvider();

const scenario = (file) => async (kafka) => {
  provider.reset();
  await kafka.topic('orders').append({ key: 'a', value: { customer: 'ann', total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { PAY_URL: provider.url } });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged);
};

test('a key that changes with each start charges twice', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    'payments crashed after POST /charges, before OffsetCommit',
  );
});

test('a key that outlasts a restart charges once', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
