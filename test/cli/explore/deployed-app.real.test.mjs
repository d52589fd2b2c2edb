// Apps that know nothing of the command, and expect the addresses, logins, topics and offsets of their deployment.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, repository } from '../../sim/loader/support.mjs';

const INPUT = { 'orders.jsonl': '{"key": "a", "value": 5}\n' };
const AT_COMMIT = ['--faults', 'crash', '--only', 'OffsetCommit'];
const KAFKA = `
  import { Kafka } from 'kafkajs';
  const kafka = new Kafka({ brokers: [process.env.BROKER ?? 'kafka:9092'], logLevel: 0 });
  const consumer = kafka.consumer({ groupId: 'billing' });`;

function explore(files, flags, command = ['app.mjs']) {
  const cwd = project({ ...INPUT, ...files }, ['kafkajs', 'pg', 'ioredis', 'redis']);
  const narrowed = ['--input', 'orders=orders.jsonl', '--workers', '1', ...(flags.includes('--only') ? [] : AT_COMMIT)];
  const args = [join(repository, 'dist/src/cli/bin.js'), 'explore', ...narrowed, ...flags, '--', 'node', ...command];
  const env = { ...process.env, KAFKA_DOUBLE_TARGET: 'double' };
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test("its own addresses and logins lead to the command's servers", async () => {
  const app = `${KAFKA}
    import Redis from 'ioredis';
    import pg from 'pg';
    import { createClient } from 'redis';
    const databases = ['shop:secret@db.invalid', 'clerk:own@db.invalid:5433'].map(
      (place) => new pg.Pool({ connectionString: 'postgres://' + place + '/shop' }),
    );
    const caches = [
      new Redis({ host: process.env.REDIS_HOST, port: process.env.REDIS_PORT }),
      new Redis('redis://:secret@cache.invalid/2'),
      await createClient({ url: process.env.REDIS_URL.replace(/:\\w+@/, 'shop:secret@'), RESP: 3 }).connect(),
    ];
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ async eachMessage() {
      await databases[0].query("INSERT INTO visits VALUES ('shop') ON CONFLICT DO NOTHING");
      await databases[1].query('INSERT INTO visits VALUES (current_user) ON CONFLICT DO NOTHING');
      await databases[0].query("INSERT INTO audit SELECT name FROM visits WHERE name = 'clerk'");
      for (const [index, cache] of caches.entries()) await cache.set('seen:' + index, 'yes');
    } });`;
  const files = {
    'app.mjs': app,
    'app.env': 'BROKER=broker.invalid:29092\n',
    'tables.sql': 'CREATE TABLE visits (name text UNIQUE); CREATE TABLE audit (name text)',
    'roles.sql': "CREATE USER clerk PASSWORD 'own'; GRANT ALL ON visits TO clerk",
  };
  const addresses = ['--address', 'broker.invalid:29092', '--address', 'db.invalid:5433=postgres'];
  const flags = ['--schema', 'tables.sql', '--schema', 'roles.sql', '--redis', ...addresses];
  const { stdout, stderr } = await explore(files, flags, ['--env-file', 'app.env', 'app.mjs']);
  expect(stdout + stderr).toContain('The row {name="clerk"} in table audit comes 2 times');
  expect(stdout).toMatch(/^Compared: .*table visits \(2 effects\).*Redis seen \(3 effects\)/m);
});

test('it is given the topics that it subscribes to, and input though it starts at the end', async () => {
  const app = `${KAFKA}
    for (const topic of ['refunds', 'orders', 'returns']) await consumer.subscribe({ topic });
    await consumer.run({ eachMessage: () => fetch('http://pay.invalid/charges', { method: 'POST', body: 'a' }) });`;
  const { stdout } = await explore({ 'app.mjs': app }, ['--http', 'pay.invalid']);
  expect(stdout).toMatch(/^1 finding.*pay.invalid\/charges comes 2 times/s);
  // With the time at which it started, since nothing in the run is left to chance.
  const [, token] = /--replay (kd2:\w+:0:\d+:\S+)/.exec(stdout);
  const replayed = await explore({ 'app.mjs': app }, ['--http', 'pay.invalid', '--replay', token]);
  expect(replayed.stdout).toMatch(/^1 finding in the replay.*comes 2 times/s);
});

test('it is given the brokers that its own topics need', async () => {
  const app = `${KAFKA}
    await kafka.admin().createTopics({ topics: [{ topic: 'invoices', replicationFactor: 3 }] });
    const producer = kafka.producer();
    await producer.connect();
    await consumer.subscribe({ topic: 'orders' });
    await consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) });`;
  expect((await explore({ 'app.mjs': app }, [])).stdout).toMatch(/^1 finding.*in topic invoices comes 2 times/s);
  const given = await explore({ 'app.mjs': app }, ['--brokers', '2']);
  expect([given.code, given.stderr]).toEqual([
    2,
    expect.stringMatching(/Topic creation errors\n.*replication.factor/i),
  ]);
});

test("a call that its client sends along with another is not given that one's line", async () => {
  const app = `${KAFKA}
    import { createClient } from 'redis';
    const redis = await createClient({ url: process.env.REDIS_URL }).connect();
    await consumer.subscribe({ topic: 'orders' });
    await consumer.run({ async eachMessage() {
      redis.set('seen', 1);
      await redis.incr('total');
    } });`;
  const { stdout } = await explore({ 'app.mjs': app }, ['--redis', '--faults', 'crash', '--only', 'INCR']);
  expect(stdout).toContain('crashed once INCR total was applied');
});

test('a start that fails in silence, and a write that outlives its commit, are named as such', async () => {
  const app = `${KAFKA}
    import pg from 'pg';
    const database = await new pg.Pool().connect();
    async function bill() {
      for (const sql of ['BEGIN', 'SELECT 1', 'INSERT INTO invoices VALUES (5)', 'COMMIT']) await database.query(sql);
    }
    consumer
      .subscribe({ topic: 'orders', fromBeginning: true })
      .then(() => consumer.run({ eachMessage: async () => void bill() }))
      .catch(console.error);`;
  const files = { 'app.mjs': app, 'tables.sql': 'CREATE TABLE invoices (total int)' };
  const run = (faults, only) => explore(files, ['--schema', 'tables.sql', '--faults', faults, '--only', only]);
  const [early, failed] = await Promise.all([run('crash', 'INSERT'), run('outage', 'Metadata')]);
  expect(early.stdout).toMatch(/^1 finding.*--accept committed-early-/s);
  expect(failed.stdout).toMatch(/app stalls for good \(it never began to read "orders"\).*--accept start-failed-/s);
});

test.for([
  ['has no effect', "console.log('no API key');", /no effect.*no API key/s],
  ['does not compile', "require('./broken.js');", /Unexpected token.*\n +at \S*broken\.js:2/],
  ['dials a database', "require('net').connect(5432, 'db.invalid').on('error', () => {});", /with --postgres/],
])('an app that %s is told why', async ([, app, message]) => {
  const { code, stderr } = await explore({ 'app.cjs': app, 'broken.js': '\n)' }, [], ['app.cjs']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});
