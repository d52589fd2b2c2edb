import 'kafka-double/vitest';
import { explore } from 'kafka-double';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as buggy from './buggy.mjs';
import * as corrected from './corrected.mjs';
import { startPostgres } from './postgres.mjs';

let postgres;
let database;

beforeAll(async () => {
  postgres = await startPostgres();
  database = new pg.Client(postgres.url);
  await database.connect();
  await database.query('CREATE TABLE outbox (id serial PRIMARY KEY, key text, payload jsonb)');
});

afterAll(async () => {
  await database?.end();
  await postgres?.stop();
});

// The clock waits for each of PostgreSQL's answers, however busy the machine, and for nothing else.
const options = { topics: { orders: {} }, faults: ['crash'] };

const scenario =
  ({ relay }) =>
  async (kafka) => {
    // The database outlives a run, so each run resets it.
    await database.query('TRUNCATE outbox');
    await database.query(`INSERT INTO outbox (key, payload) VALUES ('a', '{"total": 5}'), ('b', '{"total": 7}')`);
    await kafka.run(relay, { name: 'relay', env: { DATABASE_URL: postgres.url } }).result();
    await expect(() => ['a', 'b']).toBeDeliveredAtLeastOnce(kafka.topic('orders'));
  };

test('deleting a row before it is published loses it', async () => {
  await expect(explore(scenario(buggy), options)).rejects.toThrow('relay crashed before Produce to orders');
});

test('committing the deletion afterwards loses none', async () => {
  expect(await explore(scenario(corrected), options)).toMatchObject({ exhaustive: true });
});
