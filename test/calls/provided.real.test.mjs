import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Redis from 'ioredis';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startKafka } from '../../src/index.js';
import { cluster, sleep } from '../api/support/cluster.js';

const START = Date.UTC(2040, 0, 1);
const OPTIONS = { target: 'double', now: START };

async function inCluster(use) {
  const kafka = await startKafka(OPTIONS);
  return use(kafka).finally(() => kafka.stop());
}

function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'provided-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe('kafka.postgres()', () => {
  const schema = `
    CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text, loud text GENERATED ALWAYS AS (upper(name)) STORED);
    CREATE TABLE orders (id serial, customer int REFERENCES customers) PARTITION BY RANGE (id);
    CREATE TABLE all_orders PARTITION OF orders DEFAULT;
    INSERT INTO customers (name) VALUES ('ann')`;
  const contents = (database) =>
    database.query(`SELECT (SELECT json_agg(c) FROM customers c) AS customers, (SELECT count(*) FROM orders) AS orders,
      nextval('orders_id_seq') AS next, (SELECT count(*) FROM pg_tables WHERE schemaname = 'public') AS tables`);

  test.for([
    [
      'rows',
      "INSERT INTO customers (name) VALUES ('bo'); INSERT INTO orders (customer) VALUES (2); UPDATE customers SET name = 'x'",
    ],
    ['the schema', 'CREATE TABLE extra (); ALTER TABLE customers DROP COLUMN loud'],
    [
      'an old table, by attaching it to a new one',
      'CREATE TABLE whole (LIKE orders) PARTITION BY RANGE (id); ALTER TABLE whole ATTACH PARTITION orders DEFAULT',
    ],
    ['nothing but by dropping', 'DROP TABLE orders'],
    ['its session, in an open transaction', 'SET search_path = nowhere; BEGIN; DELETE FROM public.customers'],
  ])('is set up once, and restored after a run has changed %s', async ([name, change]) => {
    let migrations = 0;
    const run = () =>
      inCluster(async (kafka) => {
        const database = await kafka.postgres({ name, schema, migrate: () => migrations++ });
        return contents(database).finally(() => database.query(change));
      });
    const fresh = [{ customers: [{ id: 1, name: 'ann', loud: 'ANN' }], orders: '0', next: '1', tables: '3' }];
    expect([await run(), await run(), await run(), migrations]).toEqual([fresh, fresh, fresh, 1]);
  });

  test('drops what a run has created, without copying the database', async () => {
    const created = `CREATE EXTENSION "uuid-ossp"; CREATE SCHEMA app; CREATE TYPE state AS ENUM ('new');
      CREATE TABLE jobs (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n serial, state state, key uuid DEFAULT uuid_generate_v4());
      ALTER TABLE jobs ADD customer int REFERENCES customers; INSERT INTO jobs (customer) VALUES (1);
      CREATE UNIQUE INDEX names ON customers (name); CREATE VIEW app.all_jobs AS TABLE jobs;
      CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE TRIGGER refuse BEFORE INSERT ON customers FOR EACH ROW EXECUTE FUNCTION refuse()`;
    const run = () =>
      inCluster(async (kafka) => {
        const database = await kafka.postgres({ name: 'created', schema });
        const found = [await contents(database), await database.query('SELECT pg_backend_pid()')];
        await database.query(created);
        return found;
      });
    const first = await run();
    expect([await run(), await run()]).toEqual([first, first]);
  });

  test("has the cluster's clock, in defaults too, for apps and for the test", async () => {
    const kafka = await cluster(OPTIONS);
    const database = await kafka.postgres({ schema: 'CREATE TABLE log (at timestamptz DEFAULT now())' });
    const app = kafka.run(async () => {
      const pool = new pg.Pool({ connectionString: database.url });
      await sleep(86_400_000);
      return (await pool.query('INSERT INTO log DEFAULT VALUES RETURNING at, pg_sleep(0.05)')).rows[0].at;
    });
    expect(Math.floor(((await app.result({ timeout: '2d' })) - START) / 1000)).toBe(86_400);
    await kafka.clock.advance('1h');
    expect(Number((await database.query('SELECT now()'))[0].now)).toBe(kafka.clock.now());
  });

  test('serves one cluster after another on loopback, with a password, and keeps two at once apart', async () => {
    const urlIn = (kafka) => kafka.postgres().then(({ url }) => url);
    const [first, second] = [await inCluster(urlIn), await inCluster(urlIn)];
    const kafka = await cluster(OPTIONS);
    expect([first, second, await urlIn(kafka)]).toEqual([first, first, first]);
    expect(await inCluster(urlIn)).not.toBe(first);
    expect(await (await kafka.postgres()).query('SHOW listen_addresses')).toEqual([{ listen_addresses: '127.0.0.1' }]);
    await expect(new pg.Client(first.replace(/:\w+@/, ':wrong@')).connect()).rejects.toThrow('password');
  });

  test('refuses a query once its cluster has stopped', async () => {
    const database = await inCluster((kafka) => kafka.postgres());
    await expect(database.query('SELECT 1')).rejects.toThrow('The cluster has stopped');
  });

  test.for([
    ['a byte order mark and CRLF', Buffer.from('\ufeff-- é\r\nCREATE TABLE a (b text);\r\n')],
    [
      "pg_dump's guards",
      Buffer.from(
        "\\restrict aB1\nSELECT set_config('search_path', '', false);\nCREATE TABLE public.a ();\n\\unrestrict aB1\n",
      ),
    ],
    ['UTF-16', Buffer.from('\ufeffCREATE TABLE a ()', 'utf16le'), /schema\.sql is not UTF-8/],
    [
      'a mistake',
      Buffer.from('-- é\r\nCREATE TABLE a ();\r\nCREATE TABEL b ()'),
      /line 3: syntax error at or near "TABEL"/,
    ],
  ])('reads a file with %s', async ([, bytes, refusal]) => {
    const [kafka, file] = [await cluster(OPTIONS), join(temporaryDirectory(), 'schema.sql')];
    writeFileSync(file, bytes);
    const reading = kafka.postgres({ schema: file }).then((database) => database.query('SELECT * FROM a'));
    await (refusal ? expect(reading).rejects.toThrow(refusal) : expect(reading).resolves.toEqual([]));
  });

  test.for([
    [{ schema: 'missing.sql' }, /cannot read missing\.sql/],
    [{ schema: 5 }, /expected SQL, or the path/],
    [{ migrations: () => {} }, /migrations.*no such field/],
    [{ migrate: () => Promise.reject(new Error('no luck')) }, /no luck/],
    [{ migrate: (url) => new pg.Client(url).on('error', () => {}).connect() }, /has left a connection open/],
  ])('refuses %o', async ([options, message]) => {
    await expect((await cluster(OPTIONS)).postgres(options)).rejects.toThrow(message);
  });
});

describe('kafka.redis()', () => {
  test('is set up once, and restored for each cluster', async () => {
    const migrate = vi.fn(async (url) => {
      const client = new Redis(url);
      await client.multi().hset('prices', 'a', 5).set('offer', 'x', 'EX', 60).exec();
      await client.quit();
    });
    const run = () =>
      inCluster(async (kafka) => {
        const { call } = await kafka.redis({ migrate });
        const found = [await call('DBSIZE'), await call('HGETALL', 'prices'), await call('TTL', 'offer')];
        await Promise.all([call('HSET', 'prices', 'b', 7), call('SET', 'more', 1), call('SELECT', 2)]);
        return found;
      });
    const fresh = [2, ['a', '5'], 60];
    expect([await run(), await run(), migrate.mock.calls.length]).toEqual([fresh, fresh, 1]);
    expect(await inCluster(async (kafka) => (await kafka.redis()).call('DBSIZE'))).toBe(0);
  });

  test("has the cluster's clock", async () => {
    const kafka = await cluster(OPTIONS);
    const { call } = await kafka.redis();
    await call('SET', 'lock', 1, 'EX', 30);
    await kafka.clock.advance('29s');
    expect([await call('PTTL', 'lock'), await call('TIME')]).toEqual([1000, [String(START / 1000 + 29), '0']]);
    await kafka.clock.advance('2s');
    expect(await call('GET', 'lock')).toBe(null);
  });
});

test('settings, functions and large objects do not reach the next cluster', async () => {
  const schema = "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET work_mem = 100', current_database()); END $$";
  const run = () =>
    inCluster(async (kafka) => {
      const [{ query }, { call }] = [await kafka.postgres({ schema }), await kafka.redis()];
      const found = [
        await query(
          'SELECT setconfig FROM pg_db_role_setting, pg_database WHERE oid = setdatabase AND datname = current_database()',
        ),
        await query('TABLE pg_largeobject_metadata'),
        await call('CONFIG', 'GET', 'notify-keyspace-events'),
      ];
      await query(`${schema.replace('100', '200')}; SELECT lo_create(0)`);
      await call('CONFIG', 'SET', 'notify-keyspace-events', 'Ex');
      await call('FUNCTION', 'LOAD', "#!lua name=shop\nredis.register_function('one', function() return 1 end)");
      return found;
    });
  const fresh = [[{ setconfig: ['work_mem=100'] }], [], ['notify-keyspace-events', '']];
  expect([await run(), await run()]).toEqual([fresh, fresh]);
});

describe('in a process of its own', () => {
  const run = (code, env) =>
    new Promise((resolve) => {
      const program = `import { startKafka } from 'kafka-double'; const kafka = await startKafka({ now: 0 }); ${code}`;
      const options = { env: { ...process.env, KAFKA_DOUBLE_TARGET: 'double', ...env } };
      execFile(process.execPath, ['--input-type=module', '-e', program], options, (_error, stdout, stderr) =>
        resolve(stdout + stderr),
      );
    });

  test.for([
    ['ends', 'await kafka.stop()'],
    ['is killed', "process.kill(process.pid, 'SIGKILL')"],
  ])('that %s, no server and no file is left', async ([, ending]) => {
    const TMPDIR = temporaryDirectory();
    chmodSync(TMPDIR, 0o755);
    const output = await run(
      `const [postgres, redis] = [await kafka.postgres(), await kafka.redis()];
      const [{ pid }] = await postgres.query("SELECT split_part(pg_read_file('postmaster.pid'), E'\\\\n', 1) AS pid");
      console.log(pid, /process_id:(\\d+)/.exec(await redis.call('INFO'))[1]); ${ending}`,
      { TMPDIR },
    );
    expect(output).toMatch(/^\d+ \d+\n$/);
    const left = () => [
      ...readdirSync(TMPDIR),
      ...output.match(/\d+/g).filter((pid) => existsSync(`/proc/${pid}/cwd`)),
    ];
    await expect.poll(left, { timeout: 60_000 }).toEqual([]);
  });

  test('without the program, it says how to install it', async () => {
    const output = await run('await kafka.redis().catch((error) => console.log(error.message)); await kafka.stop()', {
      PATH: temporaryDirectory(),
      DOCKER_HOST: `unix://${join(temporaryDirectory(), 'none.sock')}`,
    });
    expect(output).toMatch(/Redis is not installed.*apt-get install redis-server.*brew install redis.*Docker/);
  });
});
