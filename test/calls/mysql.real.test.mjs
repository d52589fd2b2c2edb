import mysql from 'mysql2/promise';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { authorityCertificate } from '../../src/intercept/net/tls/authority.js';
import { cluster, sleep } from '../api/support/cluster.js';
import { byteByByte, callsIn, settled } from './support/calls.js';
import { startMariadb } from './support/servers.js';

const OPTIONS = { target: 'double', now: 0 };

let server;
let own;
const open = (options) =>
  mysql.createConnection({
    host: '127.0.0.1',
    port: server.port,
    user: 'root',
    database: 'test',
    multipleStatements: true,
    ...options,
  });
const ids = async () => (await own.query('SELECT id FROM invoices ORDER BY id'))[0].map(({ id }) => id);

beforeAll(async () => {
  server = await startMariadb();
  own = await open();
  return () => own.end().then(server.stop);
});
beforeEach(async () => {
  await own.query('CREATE OR REPLACE TABLE invoices (id varchar(9) PRIMARY KEY, at timestamp(3) DEFAULT now(3))');
});

async function insertBoth(options) {
  const client = await open(options);
  await client.beginTransaction();
  await client.query('INSERT INTO `invoices` (id) VALUES (?)', ['a']);
  await client.execute('INSERT INTO invoices (id) VALUES (?)', ['b']);
  await client.commit();
  const [[rows, [{ one }]]] = await client.query('SELECT * FROM invoices; SELECT 1 AS one');
  const [prepared] = await client.execute('SELECT id FROM invoices WHERE id = ?', ['b']);
  await client.end();
  return [rows.length, one, prepared];
}
const RESULT = [2, 1, [{ id: 'b' }]];

test.for([
  ['as they come', async () => ({})],
  ['split at every byte', async () => ({ port: await byteByByte(server.port) })],
  ['over TLS', async () => ({ ssl: { ca: authorityCertificate() } })],
])('each statement is a call, with answers %s', async ([, reach]) => {
  const [kafka, options] = [await cluster(OPTIONS), await reach()];
  expect(await kafka.run(() => insertBoth(options)).result()).toEqual(RESULT);
  expect(callsIn(kafka)).toEqual([
    'BEGIN -> ok',
    'INSERT invoices -> 1 row',
    'INSERT invoices -> 1 row',
    'COMMIT -> ok',
    'SELECT invoices -> 3 rows',
    'SELECT invoices -> 1 row',
  ]);
});

test('a compressed connection passes unharmed', async () => {
  const kafka = await cluster(OPTIONS);
  expect(await kafka.run(() => insertBoth({ compress: true })).result()).toEqual(RESULT);
});

test.for([
  ['onRequest', []],
  ['onResponse', ['a', 'b']],
])('a crash %s of COMMIT leaves %j', async ([phase, left]) => {
  const kafka = await cluster(OPTIONS);
  const crash = kafka[phase]('mysql', { statement: 'COMMIT' }).crash();
  kafka.run(() => insertBoth());
  await crash.reached();
  await kafka.clock.advance(10);
  expect(await ids()).toEqual(left);
});

test('a deadlock rolls the transaction back', async () => {
  const kafka = await cluster(OPTIONS);
  kafka.onRequest('mysql', { statement: 'insert into invoices', skip: 1 }).fail(1213);
  const app = kafka.run(async () => [await settled(insertBoth()), await insertBoth()]);
  expect(await app.result()).toEqual(['failed: ER_LOCK_DEADLOCK', RESULT]);
});

test('a query that waits for a lock goes on when its holder commits', async () => {
  const kafka = await cluster(OPTIONS);
  await own.query("INSERT INTO invoices (id) VALUES ('a')");
  const lock = async (startMs) => {
    const client = await sleep(startMs).then(open);
    await client.query("BEGIN; SELECT * FROM invoices WHERE id = 'a' FOR UPDATE");
    const lockedAt = Date.now();
    await sleep(1500).then(() => client.commit());
    return lockedAt >= 1500;
  };
  const apps = [kafka.run(() => lock(0)), kafka.run(() => lock(1000))];
  expect(await Promise.all(apps.map((app) => app.result()))).toEqual([false, true]);
});

test("NOW() and defaults follow the cluster's clock", async () => {
  const kafka = await cluster(OPTIONS);
  const app = kafka.run(async () => {
    const client = await open();
    for (const id of ['a', 'b'])
      await client.query('INSERT INTO invoices (id) VALUES (?)', [id]).then(() => sleep(7_200_000));
    return (await client.query('SELECT round(timestampdiff(MINUTE, at, now()) / 60) AS age FROM invoices'))[0];
  });
  expect((await app.result({ timeout: '5h' })).map(({ age }) => Number(age))).toEqual([4, 2]);
});
