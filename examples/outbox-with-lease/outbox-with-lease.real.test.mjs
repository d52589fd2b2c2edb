import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {} } };

const scenario = (file) => async (kafka) => {
  const database = await kafka.postgres({ schema: new URL('schema.sql', import.meta.url) });
  await database.query('INSERT INTO outbox (key, payload) VALUES ($1, $2)', ['a', { total: 5 }]);
  kafka.run(new URL(file, import.meta.url), { name: 'relay', env: { DATABASE_URL: database.url } });
  await expect(() => ['a']).toBeDeliveredAtLeastOnce(kafka.topic('orders'));
};

test('a lease that never ends loses its row', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    'relay crashed after UPDATE outbox, before Produce to orders',
  );
});

test('a lease that runs out loses none', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true, deterministic: true });
});
