// The command as users run it: built, with workers, and with real PostgreSQL and Redis.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, repository } from '../../sim/loader/support.mjs';

const lesson = (path) => join(repository, 'examples', path);
const PAY = ['--http', 'pay.example.com', '--env', 'PAY_URL=https://pay.example.com'];
const INPUT = { 'orders.jsonl': '{"key": "a", "value": {"customer": "ann", "total": 5}}\n' };

function exploreApp(file, flags, cwd = project(INPUT)) {
  const args = [join(repository, 'dist/src/cli/bin.js'), 'explore', '--input', 'orders=orders.jsonl', ...flags];
  const env = { ...process.env, KAFKA_DOUBLE_TARGET: 'double' };
  return new Promise((resolve) => {
    execFile(process.execPath, [...args, '--', 'node', file], { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, read: (name) => readFileSync(join(cwd, name), 'utf8') }),
    );
  });
}

test('it finds a lost payment, writes each form, and replays it', async () => {
  const flags = [...PAY, '--redis', '--faults', 'crash', '--only', 'POST', '--workers', '1'];
  const files = ['--json', 'out/a.json', '--junit', 'out/a.xml', '--html', 'out/a.html'];
  const { code, stdout, read } = await exploreApp(lesson('claim-then-pay/buggy.mjs'), [...flags, ...files]);
  expect(stdout).toMatch(/^1\. The POST \{order="a"\} to pay.example.com\/charges is lost if buggy crashed after SET/m);
  expect(code).toBe(1);
  expect(read('out/a.xml')).toMatch(
    /failures="1".*<testcase classname="kafka-double" name="marked-early-\w+"><failure/s,
  );
  expect(read('out/a.html')).toMatch(/<h1>1 finding in.*"replay">--replay kd2:/s);

  // Version 1 of the result, as it was released.
  const [text, number] = [expect.any(String), expect.any(Number)];
  const result = JSON.parse(read('out/a.json'));
  expect(result).toMatchObject({
    ...{ version: 1, status: 'failed', error: null, runs: number, seconds: number, exhaustive: false },
    caveats: expect.arrayContaining([text]),
    effects: { compared: ['POST pay.example.com/charges (1 effect)', 'Redis paid (1 effect)'], varying: [], reads: [] },
    findings: [{ id: text, summary: text, appError: null, remedy: text, isAccepted: false }],
  });
  const [failure] = result.findings[0].failures;
  expect(failure).toMatchObject({ faults: [text], message: text, replay: text });

  const replayed = await exploreApp(lesson('claim-then-pay/buggy.mjs'), [...flags, '--replay', failure.replay]);
  expect(replayed).toMatchObject({ code: 1, stdout: expect.stringMatching(/is lost.*Timeline:.*SET paid:a/s) });
});

test('it passes a payment that is repeated with its key', async () => {
  const flags = [...PAY, '--redis', '--faults', 'crash,lost-response', '--only', 'POST', '--json', '-'];
  const { code, stdout } = await exploreApp(lesson('claim-then-pay/corrected.mjs'), flags);
  expect([code, JSON.parse(stdout).status]).toEqual([0, 'passed']);
});

test("ids from a sequence and the database's times are learnt to vary, wherever they go", async () => {
  const app = `
    import { Kafka } from 'kafkajs';
    import pg from 'pg';
    const pool = new pg.Pool().on('error', () => {});
    await pool.query('CREATE TABLE IF NOT EXISTS invoices (id serial, key text UNIQUE, at timestamptz DEFAULT now())');
    const kafka = new Kafka({ brokers: ['kafka:9092'], logLevel: 0 });
    const [producer, consumer] = [kafka.producer(), kafka.consumer({ groupId: 'billing' })];
    await producer.connect();
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ async eachMessage({ message: { key } }) {
      const upsert = 'INSERT INTO invoices (key) VALUES ($1) ON CONFLICT (key) DO UPDATE SET key = $1 RETURNING id';
      const { rows } = await pool.query(upsert, [String(key)]);
      await producer.send({ topic: 'invoices', messages: [{ key, value: JSON.stringify(rows[0]) }] });
    } });`;
  const cwd = project({ 'app.mjs': app, 'orders.jsonl': '{"key":"a","value":1} {"key":"b","value":1}' }, [
    'kafkajs',
    'pg',
  ]);
  const flags = ['--postgres', '--expect', 'at-least-once', '--faults', 'crash', '--only', 'INSERT', '--workers', '1'];
  const { code, stdout } = await exploreApp('app.mjs', flags, cwd);
  expect(stdout).toContain('Masked, since they vary by themselves: invoices.value.id, invoices.at, invoices.id');
  expect(code).toBe(0);
});

test('what each start stores is no repeat, and hides none', async () => {
  const app = `
    import Redis from 'ioredis';
    import { Kafka } from 'kafkajs';
    import pg from 'pg';
    const [pool, redis] = [new pg.Pool().on('error', () => {}), new Redis(process.env.REDIS_URL)];
    await pool.query("INSERT INTO starts VALUES (now()); INSERT INTO audit VALUES ('up')");
    await pool.query('INSERT INTO stock VALUES (1, 10) ON CONFLICT DO NOTHING');
    await redis.rpush('boots', 'up');
    await redis.incr('generation');
    const consumer = new Kafka({ brokers: ['kafka:9092'], logLevel: 0 }).consumer({ groupId: 'billing' });
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ async eachMessage() {
      await pool.query("INSERT INTO audit SELECT 'paid' WHERE NOT EXISTS (SELECT FROM audit WHERE event = 'paid')");
      await redis.set('paid:a', Buffer.of(255, process.env.BUG === 'bytes' && await redis.exists('paid:a') ? 254 : 253));
      if (process.env.BUG === 'stock') await pool.query('UPDATE stock SET count = count - 1');
      if (process.env.BUG === 'stock') await pool.query('UPDATE stock SET count = count + 1');
    } });`;
  const schema = `CREATE TABLE starts (at timestamptz); CREATE TABLE audit (event text);
    CREATE TABLE stock (id int UNIQUE, count int)`;
  const cwd = project({ ...INPUT, 'app.mjs': app, 'schema.sql': schema }, ['kafkajs', 'pg', 'ioredis']);
  const flags = ['--schema', 'schema.sql', '--redis', '--faults', 'crash', '--workers', '1'];
  const run = (bug, only) => exploreApp('app.mjs', [...flags, '--env', `BUG=${bug}`, '--only', only], cwd);
  expect(await run('none', 'OffsetCommit')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^No finding/) });
  expect((await run('stock', 'UPDATE')).stdout).toMatch(/has \{count=9\} in place of .*add --ignore stock.count\n/s);
  expect((await run('bytes', 'OffsetCommit')).stdout).toContain('has {value=0xfffe} in place of {value=0xfffd}');
});

const withRedis = (work) => `
  import Redis from 'ioredis';
  import { Kafka } from 'kafkajs';
  const redis = new Redis(process.env.REDIS_URL);
  const consumer = new Kafka({ brokers: ['kafka:9092'], logLevel: 0 }).consumer({ groupId: 'billing' });
  await consumer.subscribe({ topic: 'orders', fromBeginning: true });
  await consumer.run({ async eachMessage({ message }) { ${work} } });`;

function exploreWithRedis(work, flags, files = {}) {
  const cwd = project({ ...INPUT, 'app.mjs': withRedis(work), ...files }, ['kafkajs', 'ioredis', 'pg']);
  const faults = flags.includes('--faults') ? [] : ['--faults', 'crash'];
  return exploreApp('app.mjs', ['--redis', ...faults, '--workers', '1', ...flags], cwd);
}

test('a total that expires is compared, and so is whether it does', async () => {
  const work = `
    await redis.set('paid:a', 1);
    if ((await redis.zincrby('totals', 5, 'ann')) === '5') await redis.expire('totals', 3600);`;
  const { stdout } = await exploreWithRedis(work, ['--only', 'EXPIRE']);
  expect(stdout).toContain(
    '{key="totals", member="ann"} in Redis totals has {score="10"} in place of {score="5", expires=true}',
  );
  expect(stdout).toContain('--ignore totals.value.score');
});

test.for([
  [
    'a cache',
    "if (!(await redis.get('price:a'))) await redis.set('price:a', (await redis.get('list:a')) ?? 5, 'EX', 3600)",
    0,
  ],
  ['a counter', "await redis.multi().incr('price:a').expire('price:a', 3600).exec()", 1],
  [
    'a total that is kept with GET and SET',
    "await redis.set('price:a', Number(await redis.get('price:a')) + 5, 'EX', 3600)",
    1,
  ],
  [
    'the latest of some values',
    "if (Number(await redis.get('price:a')) < 5) await redis.set('price:a', 5, 'EX', 3600)",
    1,
  ],
])('a crash that leaves out %s, which expires', async ([, work, code]) => {
  const result = await exploreWithRedis(`if (await redis.set('paid:a', 1, 'NX')) ${work}`, ['--only', 'price']);
  const words = code === 0 ? 'Keys in Redis price expire and serve as a cache' : 'in Redis price is lost';
  expect(result).toMatchObject({ code, stdout: expect.stringContaining(words) });
});

test.for([
  ['a total with the offset that guards it', '{ total: 5, offset: 0 }', 1],
  ['a mark with its time', "{ status: 'done', order: 'a', at: Date.now() }", 0],
])('a swallowed error that leaves out %s, which expires', async ([, value, code]) => {
  const work = `
    if (await redis.get('state:a').catch(() => null)) return;
    await redis.sadd('billed', 'a');
    await redis.set('state:a', JSON.stringify(${value}), 'EX', 3600).catch(() => {});`;
  const result = await exploreWithRedis(work, ['--faults', 'error', '--only', 'SET state']);
  const words = code === 0 ? 'Keys in Redis state expire and serve as a cache' : 'in Redis state is lost';
  expect(result).toMatchObject({ code, stdout: expect.stringContaining(words) });
});

test.for([
  ['a copy of a row', "{ customer: 'ann', total: '5.00' }", 0],
  ['what no row holds', "{ customer: 'ann', total: 6 }", 1],
])('a swallowed error that leaves out %s, which expires and is only written', async ([, value, code]) => {
  const work = `
    await new (await import('pg')).Pool().query("INSERT INTO invoices VALUES ('a', 'ann', 5)");
    await redis.set('invoice:a', JSON.stringify(${value}), 'EX', 3600).catch(() => {});`;
  const files = { 'a.sql': 'CREATE TABLE invoices (id text, customer text, total numeric)' };
  const result = await exploreWithRedis(work, ['--schema', 'a.sql', '--faults', 'error', '--only', 'SET'], files);
  const words = code === 0 ? 'Keys in Redis invoice expire and serve as a cache' : 'add --ignore invoice';
  expect(result).toMatchObject({ code, stdout: expect.stringContaining(words) });
});

test('a key that is left without its lifetime is named as such', async () => {
  const work = "if (await redis.hsetnx('session:a', 'user', 'ann')) await redis.expire('session:a', 3600);";
  const { stdout } = await exploreWithRedis(work, ['--only', 'EXPIRE']);
  expect(stdout).toMatch(/^1 finding.*in Redis session never expires if .*--accept no-expiry-/s);
});

test('a replay explains its finding as the exploration did', async () => {
  const work = `
    console.error('Cannot send metrics');
    await redis.set('job:a', 'begun');
    await redis.set('job:a', 'done').catch(() => console.error('Cannot save'));`;
  const flags = ['--faults', 'error', '--only', 'SET'];
  const { stdout } = await exploreWithRedis(work, flags);
  const replayed = await exploreWithRedis(work, [...flags, '--replay', /--replay (\S+)/.exec(stdout)[1]]);
  const explanation = (text) => /^1\. .*More: \S+/ms.exec(text)?.[0];
  expect(explanation(stdout)).toMatch(/logged: Cannot save.*#swallowed/s);
  expect(explanation(replayed.stdout)).toBe(explanation(stdout));
});

test('a total that lacks a record is a loss, though its mark is set more often', async () => {
  const work = `
    if (!(await redis.set('paid:' + message.key, 1, 'NX'))) return;
    await redis.set('total', Number(await redis.get('total')) + Number(message.value));`;
  const files = { 'orders.jsonl': '{"key": "a", "value": 7} {"key": "b", "value": 5}' };
  const { stdout } = await exploreWithRedis(work, ['--only', 'SET total'], files);
  expect(new Set(stdout.match(/(?<=--accept )[a-z-]+(?=-)/g))).toEqual(new Set(['marked-early']));
});

test('what is left out is told, in terms of flags', async () => {
  const work = "await redis.set('paid:a', 1); await redis.publish('news', 'a');";
  const { code, stdout } = await exploreWithRedis(work, ['--max-runs', '4']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Raise --max-runs for more.*PUBLISH is not compared/s)]);
});

test('--redis-data fills Redis for each run, and a bad line is named', async () => {
  const run = (data) =>
    exploreWithRedis(
      "await redis.hincrby('stock', 'tea pot', -1);",
      ['--redis-data', 'a.redis', '--only', 'OffsetCommit'],
      { 'a.redis': data },
    );
  const [good, bad] = await Promise.all([
    run('\ufeff# Stock\r\nHSET stock "tea pot" 10\r\n'),
    run('SET a 1\n\nHSET stock'),
  ]);
  expect(good.stdout).toContain('has {tea pot="8"} in place of {tea pot="9"}');
  expect(bad).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^kafka-double: a.redis, line 3: ERR wrong number of arguments/m),
  });
});

test('an interrupted exploration tells what it has found', async () => {
  // It interrupts the command in the run after the first that repeats its work.
  const work = `
    await redis.incr('total');
    const { appendFileSync, readFileSync } = await import('node:fs');
    if (await redis.get('total') === '2') appendFileSync('repeats', '.');
    else if (readFileSync('repeats').length > 0) process.kill(process.ppid, 'SIGINT');`;
  const { code, stdout } = await exploreWithRedis(work, [], { repeats: '' });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^1 finding.*It was interrupted/s)]);
});

test('a call that would leave the machine is named, and is no finding', async () => {
  const { code, stderr } = await exploreApp(lesson('error-swallowed/buggy.mjs'), [
    '--env',
    'PAY_URL=http://pay.invalid',
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('buggy would connect to pay.invalid:80')]);
});
