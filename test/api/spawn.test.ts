import { describe, expect, test } from 'vitest';
import { cluster, keysOf } from './support/cluster.js';

const TOPICS = { orders: {}, invoices: {} };
const PATIENT = { realTimeout: '60s' };

const COPIER = `
  const { Kafka } = require('kafkajs');
  const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: 0, retry: { initialRetryTime: 20 } });
  const [producer, consumer] = [kafka.producer(), kafka.consumer({ groupId: 'billing' })];
  process.on('SIGTERM', () => consumer.disconnect().then(() => producer.disconnect()));
  producer.connect()
    .then(() => consumer.subscribe({ topics: ['orders'], fromBeginning: true }))
    .then(() => consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) }));
`;

const node = (kafka, program, options) => kafka.spawn(process.execPath, ['-e', program], options);

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('a spawned process', () => {
  test('crashes at a request, and its session is skipped', async () => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.topic('orders').append({ key: 'a', value: '' });
    const rule = kafka.onRequest('OffsetCommit').crash();
    const app = node(kafka, COPIER, { name: 'billing' });
    await rule.reached(PATIENT);
    expect(await app.exited()).toBeNull();
    await app.restart();
    await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).length === 2, PATIENT);
    const expiry = kafka.history().findLast(({ type, state }) => type === 'group' && state === 'Stable');
    expect(expiry.time - kafka.history().find(({ change }) => change === 'crashed').time).toBeGreaterThan(20_000);
  });

  test('becomes a zombie when paused, and leaves its group when stopped', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const members = async () => (await kafka.group('billing').describe()).members.length;
    const app = node(kafka, COPIER);
    await kafka.group('billing').ready(PATIENT);
    await kafka.clock.advance('1m');
    expect(await members()).toBe(1);
    await app.pause();
    await kafka.clock.advance('1m');
    expect(await members()).toBe(0);
    await app.resume();
    await kafka.group('billing').ready(PATIENT);
    await app.stop();
    expect([await app.exited(), await members()]).toEqual([0, 0]);
  });

  test('gets its arguments as they are, its environment and its directory', async () => {
    const kafka = await cluster();
    const program =
      'console.log(JSON.stringify([process.argv[1], process.env.REGION, process.cwd(), process.env.KAFKA_BOOTSTRAP_SERVERS]))';
    const app = kafka.spawn(process.execPath, ['-e', program, '$HOME; *'], {
      env: { REGION: 'north' },
      cwd: __dirname,
    });
    expect(app.name).toMatch(/^node/);
    expect(JSON.parse(await app.result(PATIENT))).toEqual([
      '$HOME; *',
      'north',
      __dirname,
      expect.stringMatching(/^127\.0\.0\.1:\d+$/),
    ]);
  });

  test("has kafkajs retry as in production, and keeps the test's NODE_ENV", async () => {
    const program = `require('kafkajs/src/retry')()((_bail, _count, delay) => Promise.resolve(delay))
      .then((delay) => console.log(process.env.NODE_ENV, delay > 200))`;
    expect(await node(await cluster(), program, { env: { NODE_ENV: 'test' } }).result(PATIENT)).toBe('test true\n');
  });

  test('that fails tells its code and its stderr', async () => {
    const app = node(await cluster(), "console.error('no database'); process.exit(3)", { name: 'billing' });
    await expect(app.result(PATIENT)).rejects.toThrow('billing ended with code 3.\nno database');
    expect(await app.exited()).toBe(3);
  });

  test('that cannot start fails the test', async () => {
    const kafka = await cluster();
    kafka.spawn('node --version');
    await kafka.until(() => kafka.history().some(({ change }) => change === 'threw'));
    await expect(kafka.stop()).rejects.toThrow(/could not be started.*ENOENT.*give arguments apart/);
  });

  test('ends with the cluster, and so does what it started', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const child = `
      const producer = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS] }).producer();
      producer.connect().then(() => producer.send({ topic: 'orders', messages: [{ key: String(process.pid), value: '' }] }));
      setInterval(() => {}, 1000);
    `;
    node(
      kafka,
      `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(child)}], { stdio: 'inherit' })`,
    );
    const pid = Number(await kafka.until(async () => (await keysOf(kafka.topic('orders')))[0] ?? false, PATIENT));
    expect(isRunning(pid)).toBe(true);
    await kafka.stop();
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  });
});
