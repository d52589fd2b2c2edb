import pg from 'pg';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { cluster } from '../api/support/cluster.js';
import { startPostgres } from './support/servers.js';

const OPTIONS = { target: 'double', now: 0 };

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  return () => postgres.stop();
});

const newPool = (options) => new pg.Pool({ connectionString: postgres.url, ...options });

test.for([
  ['its own pool', () => newPool],
  [
    "the test's pool",
    async () => {
      const pool = newPool({ idleTimeoutMillis: 0 });
      onTestFinished(() => pool.end());
      await pool.query('select 1');
      return () => pool;
    },
  ],
])('an answer that comes in pieces, through %s, does not time out', async ([, prepare]) => {
  const [kafka, open] = [await cluster(OPTIONS), await prepare()];
  const text = "select repeat('x', 100000) as text, pg_sleep(n) from unnest(array[0, 1.3]) n where n >= $1";
  const app = kafka.run(() => open().query({ text, values: [0], query_timeout: 50_000 }));
  expect((await app.result()).rowCount).toBe(2);
});

test('an idle pool holds nothing, and says nothing once its app is dead', async () => {
  const kafka = await cluster(OPTIONS);
  const heard = [];
  const app = kafka.run(async () => {
    const pool = newPool({ allowExitOnIdle: true, idleTimeoutMillis: 0 }).on('error', (error) => heard.push(error));
    setInterval(() => {}, 3_600_000);
    return (await pool.query('select pg_backend_pid() as pid')).rows[0].pid;
  });
  const pid = await app.result();
  await kafka.clock.advance('1d');
  await kafka.stop();
  const observer = newPool();
  onTestFinished(() => observer.end());
  const sessions = async () => (await observer.query('select from pg_stat_activity where pid = $1', [pid])).rowCount;
  await expect.poll(sessions, { timeout: 60_000 }).toBe(0);
  expect(heard).toEqual([]);
});
