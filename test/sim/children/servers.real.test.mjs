// A child's calls to real servers, with and without the library.
import { describe, expect, test } from 'vitest';
import '../../../matchers/runners/vitest.mjs';
import { explore } from '../../../src/index.js';
import { cluster } from '../../api/support/cluster.js';

const CLAIM_THEN_INSERT = `(async () => {
  const [redis, database] = [new (require('ioredis'))(process.env.REDIS_URL), new (require('pg').Client)(process.env.DATABASE_URL)];
  await database.connect();
  if (await redis.set('seen:a', 1, 'NX')) await database.query("INSERT INTO invoices VALUES ('a')");
  await Promise.all([redis.quit(), database.end()]);
})()`;

describe.for(['on', 'off'])('with the clock %s', (clock) => {
  async function start(kafka, program) {
    const [database, redis] = [
      await kafka.postgres({ schema: 'CREATE TABLE invoices (id text)' }),
      await kafka.redis(),
    ];
    const env = { DATABASE_URL: database.url, REDIS_URL: redis.url, KAFKA_DOUBLE_CHILD_CLOCK: clock };
    return { database, app: kafka.spawn(process.execPath, ['-e', program], { name: 'billing', env }) };
  }

  test('explore finds the crash between two servers, and its token replays', async () => {
    const scenario = async (kafka) => {
      const { database, app } = await start(kafka, CLAIM_THEN_INSERT);
      await app.exited();
      expect(await database.query('SELECT id FROM invoices')).toEqual([{ id: 'a' }]);
    };
    const options = { target: 'double', faults: ['crash'], only: { operation: 'INSERT' } };
    const [failure] = (await explore(scenario, options).catch((error) => error.report)).failures;
    expect(failure.faults).toEqual(['billing crashed after SET seen:a, before INSERT invoices']);
    await expect(explore(scenario, { ...options, replay: failure.replay })).rejects.toThrow('before INSERT invoices');
  });

  test('a crash rolls back its open transaction', async () => {
    const kafka = await cluster({ target: 'double' });
    kafka.onRequest('postgres', { statement: 'commit' }).crash();
    const { database, app } = await start(
      kafka,
      `const database = new (require('pg').Client)(process.env.DATABASE_URL);
      (async () => {
        await database.connect();
        for (const sql of ['BEGIN', 'LOCK invoices', "INSERT INTO invoices VALUES ('a')", 'COMMIT']) await database.query(sql);
      })()`,
    );
    expect(await app.exited()).toBeNull();
    expect(await kafka.wait(database.query('SELECT id FROM invoices'))).toEqual([]);
  });
});
