import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {}, totals: {} } };

const scenario = (file) => async (kafka) => {
  await kafka.topic('orders').append(['a', 'b'].map((key) => ({ key, value: { total: 5 } })));
  kafka.run(new URL(file, import.meta.url), { name: 'revenue' });
  await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('totals'));
  expect((await kafka.topic('totals').records()).at(-1).value).toBe('10');
};

test('a total that is only in memory goes wrong', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(/expected '\d+' to be '10'/);
});

test('a total that is rebuilt is right', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
