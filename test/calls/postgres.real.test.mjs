import { createRequire } from 'node:module';
import knex from 'knex';
import pg from 'pg';
import postgresJs from 'postgres';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { installDependencies } from '../../scripts/setup/npm.mjs';
import { authorityCertificate } from '../../src/intercept/net/tls/authority.js';
import '../../matchers/runners/vitest.mjs';
import { cluster, copier, never, sleep } from '../api/support/cluster.js';
import { byteByByte, callsIn, settled } from './support/calls.js';
import { startPostgres } from './support/servers.js';

const NESTJS = new URL('../../examples/nestjs-microservice/', import.meta.url);
const OPTIONS = { target: 'double', now: 0 };

let server;
let typeorm;
beforeAll(async () => {
  installDependencies(NESTJS.pathname);
  typeorm = createRequire(NESTJS)('typeorm');
  server = await startPostgres();
  return () => server.stop();
});
beforeEach(() =>
  server.query(
    'DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE invoices (id text PRIMARY KEY, total int)',
  ),
);

const ids = async () => (await server.query('SELECT id FROM invoices ORDER BY id')).map(({ id }) => id);
async function connected(options = {}) {
  const client = new pg.Client({ connectionString: server.url, ...options }).on('error', () => {});
  await client.connect();
  return client;
}

/** Each inserts the invoices 'a' and 'b' in one transaction, and gives the number of rows. */
const CLIENTS = {
  async pg(url, ssl) {
    const client = await connected({ connectionString: url, ssl });
    await client.query('BEGIN');
    try {
      await client.query("INSERT INTO invoices VALUES ('a', 5)");
      await client.query({ name: 'insert', text: 'INSERT INTO invoices VALUES ($1, $2)', values: ['b', 7] });
      await client.query('COMMIT');
    } catch (error) {
      await client.query('ROLLBACK');
      throw error;
    }
    return (await client.query('SELECT * FROM invoices')).rowCount;
  },
  async 'postgres.js'(url, ssl) {
    const sql = postgresJs(url, { ssl, max: 1 });
    await sql.begin(async (inside) => {
      for (const id of ['a', 'b']) await inside`INSERT INTO invoices VALUES (${id}, ${5})`;
    });
    return (await sql`SELECT * FROM invoices`).length;
  },
  async Knex(connectionString, ssl) {
    const database = knex({ client: 'pg', connection: { connectionString, ssl }, log: { warn() {} } });
    await database.transaction(async (inside) => {
      for (const id of ['a', 'b']) await inside('invoices').insert({ id, total: 5 });
    });
    return (await database('invoices')).length;
  },
  async TypeORM(url, ssl) {
    const columns = { id: { type: 'text', primary: true }, total: { type: 'int' } };
    const entity = new typeorm.EntitySchema({ name: 'invoices', columns });
    const source = await new typeorm.DataSource({ type: 'postgres', url, ssl, entities: [entity] }).initialize();
    await source.transaction(async (inside) => {
      for (const id of ['a', 'b']) await inside.insert(entity, { id, total: 5 });
    });
    return (await source.manager.find(entity)).length;
  },
};
const INSERTED = 'INSERT invoices -> 1 row';
const CALLS = ['BEGIN -> ok', INSERTED, INSERTED, 'COMMIT -> ok', 'SELECT invoices -> 2 rows'];

describe.for(Object.keys(CLIENTS))('through %s', (name) => {
  const work = CLIENTS[name];

  test.for([
    ['as they come', async () => [server.url]],
    ['split at every byte', async () => [server.url.replace(server.port, await byteByByte(server.port))]],
    ['over TLS', async () => [server.url.replace('127.0.0.1', 'localhost'), { ca: authorityCertificate() }]],
  ])('each statement is a call, with answers %s', async ([, reach]) => {
    const [kafka, args] = [await cluster(OPTIONS), await reach()];
    expect(await kafka.run(() => work(...args)).result()).toBe(2);
    expect(callsIn(kafka)).toEqual(CALLS);
    expect(JSON.stringify(kafka.history()) + kafka.timeline('html')).not.toContain(server.password);
  });

  test.for([
    ['onRequest', 'commit', []],
    ['onResponse', 'insert into', []],
    ['onResponse', 'commit', ['a', 'b']],
  ])('a crash %s of %s leaves %j', async ([phase, statement, left]) => {
    const kafka = await cluster(OPTIONS);
    const crash = kafka[phase]('postgres', { statement }).crash();
    kafka.run(() => work(server.url));
    await crash.reached();
    await kafka.clock.advance(10);
    expect(await ids()).toEqual(left);
    expect(await server.query("SELECT FROM pg_stat_activity WHERE state LIKE 'idle in%'")).toEqual([]);
  });

  test.for(['insert into', 'commit'])('a serialization failure at %s undoes the transaction', async (statement) => {
    const kafka = await cluster(OPTIONS);
    kafka.onRequest('postgres', { statement, skip: statement === 'commit' ? 0 : 1 }).fail('40001');
    const app = kafka.run(async () => [await settled(work(server.url)), await settled(work(server.url))]);
    expect(await app.result()).toEqual(['failed: 40001', 2]);
  });
});

test('after an error, the transaction refuses all until it is rolled back', async () => {
  const kafka = await cluster(OPTIONS);
  kafka.onRequest('postgres', { statement: /^INSERT/ }).fail('40P01');
  const app = kafka.run(async () => {
    const client = await connected();
    const insert = { name: 'once', text: 'INSERT INTO invoices VALUES ($1)', values: ['a'] };
    const outcomes = [];
    for (const query of ['BEGIN', insert, 'SELECT 1', 'ROLLBACK', insert])
      outcomes.push(await settled(client.query(query).then(({ command }) => command)));
    return outcomes;
  });
  expect(await app.result()).toEqual(['BEGIN', 'failed: 40P01', 'failed: 25P02', 'ROLLBACK', 'INSERT']);
});

test.for([
  ['onRequest', 'disconnect', [], 'failed: ECONNRESET'],
  ['onResponse', 'disconnect', ['a'], 'failed: ECONNRESET'],
  ['onRequest', 'drop', [], 'failed: Query read timeout'],
  ['onResponse', 'drop', ['a'], 'failed: Query read timeout'],
])('%s().%s() leaves %j', async ([phase, verb, left, heard]) => {
  const kafka = await cluster(OPTIONS);
  const rule = kafka[phase]('postgres', { where: ({ values }) => values[0] === 'a' })[verb]();
  const insert = async () =>
    (await connected({ query_timeout: 60_000 })).query('INSERT INTO invoices VALUES ($1)', ['a']);
  expect(await kafka.run(() => settled(insert())).result()).toBe(heard);
  expect([await ids(), rule.requests]).toEqual([
    left,
    [{ statement: 'INSERT INTO invoices VALUES ($1)', values: ['a'] }],
  ]);
});

test('each query of a pipeline is a call of its own', async () => {
  const kafka = await cluster(OPTIONS);
  kafka.onRequest('postgres', { statement: 'insert', skip: 2 }).fail('40001');
  const app = kafka.run(async () => {
    const sql = postgresJs(server.url, { max: 1 });
    const insert = (id) => settled(sql`INSERT INTO invoices VALUES (${id})`.then(() => id));
    return [await insert('a'), ...(await Promise.all(['b', 'c', 'd'].map(insert)))];
  });
  expect(await app.result()).toEqual(['a', 'b', 'failed: 40001', 'd']);
  expect(await ids()).toEqual(['a', 'b', 'd']);
});

test('cursors and COPY work', async () => {
  const kafka = await cluster(OPTIONS);
  const app = kafka.run(async () => {
    const sql = postgresJs(server.url, { max: 1 });
    const into = await sql`COPY invoices FROM STDIN`.writable();
    await new Promise((resolve) => into.end('a\t1\nb\t2\nc\t3\n', resolve));
    const pages = [];
    for await (const rows of sql`SELECT id, now() FROM invoices`.cursor(2)) pages.push(rows.map(({ id }) => id));
    let copied = '';
    for await (const chunk of await sql`COPY invoices TO STDOUT`.readable()) copied += chunk;
    return [pages, copied];
  });
  expect(await app.result()).toEqual([[['a', 'b'], ['c']], 'a\t1\nb\t2\nc\t3\n']);
});

test('a notification arrives at the instant that it is sent, also one from the test', async () => {
  const kafka = await cluster(OPTIONS);
  const heard = [];
  await kafka
    .run(async () => {
      const client = await connected();
      client.on('notification', ({ payload }) => heard.push([payload, Math.floor(Date.now() / 1000)]));
      await client.query('LISTEN news');
      setInterval(() => {}, 700);
    })
    .result();
  await kafka.run(async () => sleep(60_000).then(async () => (await connected()).query("NOTIFY news, 'app'"))).result();
  await server.query("NOTIFY news, 'test'");
  await kafka.clock.advance('1h');
  expect(heard).toEqual([
    ['app', 60],
    ['test', 60],
  ]);
});

describe('a query that waits for a lock', () => {
  const lock = async (client, id) => client.query('UPDATE invoices SET total = total + 1 WHERE id = $1', [id]);
  const holder = (then) => async () => {
    const client = await connected();
    await client.query('BEGIN');
    await lock(client, 'a');
    return then(client);
  };
  const waiter = async () => {
    await sleep(1000);
    await lock(await connected(), 'a');
    return Math.floor(Date.now() / 1000);
  };
  beforeEach(() => server.query("INSERT INTO invoices VALUES ('a', 0), ('b', 0)"));

  test('goes on when its holder commits, an hour later', async () => {
    const kafka = await cluster(OPTIONS);
    kafka.run(holder((client) => sleep(3_600_000).then(() => client.query('COMMIT'))));
    const waiters = [kafka.run(waiter), kafka.run(waiter)];
    for (const app of waiters) expect(await app.result({ timeout: '2h' })).toBe(3600);
    expect(await server.query("SELECT total FROM invoices WHERE id = 'a'")).toEqual([{ total: 3 }]);
  });

  test('goes on when its holder crashes', async () => {
    const kafka = await cluster(OPTIONS);
    const [first, second] = [kafka.run(holder(never)), kafka.run(waiter)];
    await kafka.clock.advance('1h');
    await first.crash();
    expect(await second.result()).toBe(3600);
    expect(await server.query("SELECT total FROM invoices WHERE id = 'a'")).toEqual([{ total: 1 }]);
  });

  test('ends in an error for one side of a deadlock', async () => {
    const kafka = await cluster(OPTIONS);
    const both = (first, second) => async () => {
      const client = await connected();
      await client.query('BEGIN');
      await lock(client, first);
      await sleep(1000);
      return settled(lock(client, second).then(() => 'ok'));
    };
    const apps = [kafka.run(both('a', 'b')), kafka.run(both('b', 'a'))];
    expect((await Promise.all(apps.map((app) => app.result()))).sort()).toEqual(['failed: 40P01', 'ok']);
  });

  test("meets the session's lock_timeout", async () => {
    const kafka = await cluster(OPTIONS);
    kafka.run(holder((client) => sleep(60_000).then(() => client.query('COMMIT'))));
    const app = kafka.run(() =>
      sleep(1000).then(async () => settled(lock(await connected({ lock_timeout: 300 }), 'a'))),
    );
    expect(await app.result()).toBe('failed: 55P03');
  });
});

describe("on the user's server", () => {
  const elapsed = (sql) => async () => {
    const client = await connected();
    const read = async () => Object.entries((await client.query({ name: 'time', text: sql })).rows[0])[0];
    const [[column, before], [, after]] = [await read(), await sleep(7_200_000).then(read)];
    return [column, Math.round((after - before) / 600_000) * 10];
  };

  test.for([
    ['SELECT now(), count(*) FROM invoices', 'now'],
    ['select CURRENT_TIMESTAMP(3), count(*) from invoices', 'current_timestamp'],
    ['SELECT clock_timestamp()', 'clock_timestamp'],
    ['SELECT extract(epoch FROM now()) * 1000 AS ms', 'ms'],
  ])("%s follows the cluster's clock", async ([sql, column]) => {
    const kafka = await cluster(OPTIONS);
    expect(await kafka.run(elapsed(sql)).result({ timeout: '3h' })).toEqual([column, 120]);
  });

  test('neither a text nor the schema is changed', async () => {
    const kafka = await cluster(OPTIONS);
    const app = kafka.run(async () => {
      const client = await connected();
      await client.query('CREATE TABLE log (at timestamptz DEFAULT now())');
      return (await client.query(`SELECT 'now()' AS "now()", $$ now() $$ AS b -- now()`)).rows;
    });
    expect(await app.result()).toEqual([{ 'now()': 'now()', b: ' now() ' }]);
    const defaults = await server.query('SELECT pg_get_expr(adbin, adrelid) AS code FROM pg_attrdef');
    expect(defaults).toEqual([{ code: 'now()' }]);
  });

  test.for([
    ['a function', 'SELECT * FROM jobs WHERE is_old(at)'],
    ['a default', "SELECT * FROM jobs WHERE at < now() - interval '1 second'"],
  ])('real time passes where %s reads its clock', async ([, sql]) => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await server.query(`CREATE TABLE jobs (at timestamptz DEFAULT now());
      CREATE FUNCTION is_old(at timestamptz) RETURNS boolean LANGUAGE sql AS $$ SELECT at < now() - interval '1 second' $$`);
    const kafka = await cluster(OPTIONS);
    const app = kafka.run(async () => {
      const client = await connected();
      await sleep(600_000);
      await client.query('INSERT INTO jobs DEFAULT VALUES');
      const start = (await client.query('SELECT at FROM jobs')).rows[0].at;
      while ((await client.query(sql)).rowCount === 0) await sleep(100);
      return start;
    });
    const start = await app.result({ timeout: '11m' });
    expect((await server.query('SELECT now()'))[0].now - start).toBeGreaterThanOrEqual(1000);
    expect(warn.mock.calls.join()).toMatch(/SELECT jobs .*real speed\. kafka\.postgres\(\)/);
  });
});

test("a connection of the test's is fit for use after an app has crashed in a transaction on it", async () => {
  const [kafka, client] = [await cluster(OPTIONS), await connected()];
  onTestFinished(() => client.end());
  const crash = kafka.onRequest('postgres', { statement: 'COMMIT' }).crash();
  kafka.run(async () => {
    for (const sql of ['BEGIN', "INSERT INTO invoices VALUES ('a')", 'COMMIT', "INSERT INTO invoices VALUES ('b')"])
      await client.query(sql);
  });
  await crash.reached();
  await client.query("INSERT INTO invoices VALUES ('c')");
  expect(await ids()).toEqual(['c']);
});

test('a transaction that the test has begun outlasts an app that crashes in it', async () => {
  const [kafka, client] = [await cluster(OPTIONS), await connected()];
  onTestFinished(() => client.end());
  await client.query("BEGIN; INSERT INTO invoices VALUES ('a')");
  const crash = kafka.onResponse('postgres').crash();
  kafka.run(() => client.query('INSERT INTO invoices VALUES ($1)', ['b']));
  await crash.reached();
  await client.query('COMMIT');
  expect(await ids()).toEqual(['a', 'b']);
});

test("a session that is idle in a transaction is ended by the cluster's clock, which frees its locks", async () => {
  const kafka = await cluster(OPTIONS);
  const lock = (client) => client.query('BEGIN').then(() => client.query('LOCK invoices'));
  const holder = kafka.run(async () => {
    const client = await connected({ idle_in_transaction_session_timeout: 90_000 });
    await lock(client);
    return new Promise((resolve) => client.on('error', ({ code }) => resolve(code)));
  });
  const waiter = kafka.run(async () => {
    await sleep(1000).then(async () => lock(await connected()));
    return Math.floor(Date.now() / 1000);
  });
  expect([await waiter.result(), await holder.result()]).toEqual([90, '25P03']);
});

test('the lifetime of a connection that a record has led to keeps no matcher waiting', async () => {
  const kafka = await cluster({ ...OPTIONS, topics: { orders: {}, invoices: {} } });
  await kafka.topic('orders').append({ key: 'a', value: 1 });
  kafka.run((context) => {
    const sql = postgresJs(server.url, { max_lifetime: 1800 });
    return copier((key) => sql`INSERT INTO invoices VALUES (${key})`)(context);
  });
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(ids);
  expect(kafka.clock.now()).toBeLessThan(600_000);
});
