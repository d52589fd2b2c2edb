import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';
import * as buggy from './buggy.mjs';
import * as corrected from './corrected.mjs';

const options = { topics: { orders: {} }, faults: ['crash'] };
const schema = `
  CREATE TABLE outbox (id serial PRIMARY KEY, key text, payload jsonb);
  INSERT INTO outbox (key, payload) VALUES ('a', '{"total": 5}'), ('b', '{"total": 7}')`;

const scenario =
  ({ relay }) =>
  async (kafka) => {
    const { url } = await kafka.postgres({ schema });
    await kafka.run(relay, { name: 'relay', env: { DATABASE_URL: url } }).result();
    await expect(() => ['a', 'b']).toBeDeliveredAtLeastOnce(kafka.topic('orders'));
  };

test('deleting a row before it is published loses it', async () => {
  await expect(explore(scenario(buggy), options)).rejects.toThrow('after DELETE outbox, before Produce to orders');
});

test('committing the deletion afterwards loses none', async () => {
  expect(await explore(scenario(corrected), options)).toMatchObject({ exhaustive: true, deterministic: true });
});
