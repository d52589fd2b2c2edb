import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {} } };

const scenario = (file) => async (kafka) => {
  const database = await kafka.postgres({ schema: new URL('schema.sql', import.meta.url) });
  await kafka.topic('orders').append({ key: 'a', value: { customer: 'ann', total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'ledger', env: { DATABASE_URL: database.url } });
  await expect(kafka.group('ledger')).toHaveNoLag();
  expect(await database.query('SELECT owed FROM accounts')).toEqual([{ owed: 5 }]);
};

test('a booking without its amount is never mended', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(
    'ledger crashed after INSERT bookings, before UPDATE accounts',
  );
});

test('one transaction books both or neither', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true, deterministic: true });
});
