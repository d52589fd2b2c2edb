// A Node child on a system without the library.
import http from 'node:http';
import { expect, test, vi } from 'vitest';
import '../../../matchers/runners/vitest.mjs';
import { cluster, keysOf } from '../../api/support/cluster.js';
import { listening } from '../../api/support/servers.js';
import { LATE_WRITER } from './support.mjs';

vi.mock('../../../src/sim/children/library.js', () => ({ preloadLibrary: async () => undefined }));

const NOW = Date.UTC(2031, 0, 1);
const node = (kafka, program, options) => kafka.spawn(process.execPath, ['-e', program], options);

test('has every kind of timer, and every clock, follow the cluster', async () => {
  const program = `(async () => {
    const { once } = require('events');
    const waits = [
      () => new Promise((resolve) => setTimeout(resolve, 3_600_000)),
      () => require('timers/promises').setTimeout(3_600_000),
      () => once(AbortSignal.timeout(3_600_000), 'abort'),
      () => new Promise((resolve) => { let left = 2; const timer = setTimeout(() => --left ? timer.refresh() : resolve(), 1_800_000) }),
    ];
    const alive = setInterval(() => {}, 600_000);
    clearTimeout(setTimeout(() => console.log('cleared'), 1000));
    const read = () => [+new Date(), performance.now(), Number(process.hrtime.bigint()) / 1e6];
    console.log(new Date().getUTCFullYear());
    for (const wait of waits) {
      const before = read();
      await wait();
      console.log(read().map((ms, index) => Math.round((ms - before[index]) / 600_000)).join());
    }
    clearInterval(alive);
  })()`;
  expect(await node(await cluster({ now: NOW }), program).result({ timeout: '1d' })).toBe(
    `2031\n${'6,6,6\n'.repeat(4)}`,
  );
});

test('is not outrun by a job of the thread pool', async () => {
  const program = `const timer = setTimeout(() => console.log('timed out'), 120_000);
    setTimeout(() => require('crypto').pbkdf2('a', 'b', 500_000, 32, 'sha256', () => console.log('done', clearTimeout(timer))), 5)`;
  expect(await node(await cluster(), program).result()).toBe('done undefined\n');
});

test.for([
  ['a server that the harness does not see', (port) => `fetch('http://127.0.0.1:${port}')`],
  [
    'a child of its own',
    () => `require('util').promisify(require('child_process').execFile)(process.execPath, ['-e', ''])`,
  ],
  ['a loop that watches the clock', () => '(async () => { for (const end = Date.now() + 50; Date.now() < end; ); })()'],
])('goes over to real time for %s', async ([, work]) => {
  const port = await listening(http.createServer((_, response) => setTimeout(() => response.end(), 100)));
  const program = `setTimeout(() => process.exit(1), 120_000);
    setTimeout(() => ${work(port)}.then(() => setTimeout(() => process.exit(0), 10)), 5)`;
  expect(await node(await cluster(), program).exited()).toBe(0);
});

test('has a matcher wait for its long timer', async () => {
  const kafka = await cluster({ topics: { invoices: {} } });
  node(kafka, LATE_WRITER);
  await expect(expect(kafka.topic('invoices')).toHaveRecords([])).rejects.toThrow('not after the system had run on');
});

test('is crashed, and takes up its records once its session has ended', async () => {
  const kafka = await cluster({ topics: { orders: {}, invoices: {} } });
  await kafka.topic('orders').append({ key: 'a', value: '' });
  kafka.onRequest('OffsetCommit').crash();
  const app = node(
    kafka,
    `const kafka = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], logLevel: 0 });
    const [producer, consumer] = [kafka.producer(), kafka.consumer({ groupId: 'billing' })];
    producer.connect()
      .then(() => consumer.subscribe({ topics: ['orders'], fromBeginning: true }))
      .then(() => consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) }));`,
  );
  await app.exited();
  await app.restart();
  await expect(kafka.group('billing')).toHaveNoLag();
  expect(await keysOf(kafka.topic('invoices'))).toEqual(['a', 'a']);
  expect(kafka.history().filter(({ api }) => api === 'Heartbeat').length).toBeGreaterThan(5);
});
