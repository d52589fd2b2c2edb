import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {} }, faults: ['pause'] };

const scenario = (file) => async (kafka) => {
  const database = await kafka.postgres({ schema: new URL(file.replace('.mjs', '.sql'), import.meta.url) });
  await kafka.topic('orders').append({ key: 'a', value: { customer: 'ann', total: 5 } });
  for (const name of ['one', 'two'])
    kafka.run(new URL(file, import.meta.url), { name, env: { DATABASE_URL: database.url } });
  const shipped = async () => (await database.query('SELECT order_id FROM shipments')).map((row) => row.order_id);
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(shipped);
};

test('an instance that wakes up ships what the other has shipped', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    /was paused .* after SELECT shipments, before INSERT shipments/,
  );
});

test('a unique index ships once', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true, deterministic: true });
});
