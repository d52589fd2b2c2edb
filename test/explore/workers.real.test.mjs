// Workers run the built package, so these tests do too.
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listening } from '../api/support/servers.js';
import { project, repository } from '../sim/loader/support.mjs';

const scenarioWith = (handle = '', prelude = '') => `
  import { appendFileSync } from 'node:fs';
  import { expect } from 'kafka-double/node-test';
  import { Kafka } from 'kafkajs';
  ${prelude}
  export default async (kafka) => {
    appendFileSync('pids', process.pid + '\\n');
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    kafka.run(async ({ brokers }) => {
      const client = new Kafka({ brokers, logLevel: 0 });
      const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
      consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
      await producer.connect();
      await consumer.subscribe({ topic: 'orders', fromBeginning: true });
      await consumer.run({ async eachMessage({ message }) {
        ${handle}
        await producer.send({ topic: 'invoices', messages: [message] });
      } });
    });
    await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'));
  };`;

/** Gives what the exploration came to, and how many processes made its runs. */
async function exploreFile(scenario, options) {
  const main = `import { explore } from 'kafka-double';
    const options = { topics: { orders: {}, invoices: {} }, faults: ['crash', 'error', 'pause'], all: true, ...${JSON.stringify(options)} };
    const { message, report } = await explore('./scenario.mjs', options).catch((error) => error);
    console.log(JSON.stringify({ message, runs: report?.runs, failures: report?.failures.map(({ faults }) => faults) }));`;
  const cwd = project({ 'scenario.mjs': scenario, 'main.mjs': main, pids: '' }, ['kafkajs']);
  symlinkSync(repository, join(cwd, 'node_modules/kafka-double'));
  const env = { ...process.env, KAFKA_DOUBLE_TARGET: 'double' };
  const output = await new Promise((resolve) =>
    execFile(process.execPath, ['main.mjs'], { cwd, env }, (_, stdout) => resolve(stdout)),
  );
  const pids = [...new Set(readFileSync(join(cwd, 'pids'), 'utf8').split('\n').filter(Boolean))];
  for (const pid of pids) await expect.poll(() => !processExists(pid)).toBe(true);
  return { ...JSON.parse(output), workers: pids.length };
}

function processExists(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('several workers find what one does, in the same order', async () => {
  const [one, two] = [
    await exploreFile(scenarioWith(), { workers: 1 }),
    await exploreFile(scenarioWith(), { workers: 2 }),
  ];
  expect([one.workers, two.workers, two.runs, two.failures]).toEqual([1, 2, one.runs, one.failures]);
  expect(two.message).toMatch(
    /^'a' is delivered .* Produce to invoices \(key=a, scenario\.mjs:\d+\)[\s\S]*HTML timeline/,
  );
});

test('a server that runs would share keeps it to one worker', async () => {
  const port = await listening(createServer((_request, response) => response.end()));
  const { workers, failures } = await exploreFile(scenarioWith(`await fetch('http://127.0.0.1:${port}/');`), {
    faults: ['crash'],
  });
  expect([workers, failures.length > 0]).toEqual([1, true]);
});

test('a scenario that cannot run twice at once is not blamed for it', async () => {
  const alone = "import { mkdirSync } from 'node:fs'; mkdirSync('lock');";
  const [plain, locked] = [
    await exploreFile(scenarioWith(), { workers: 1 }),
    await exploreFile(scenarioWith('', alone), { workers: 2 }),
  ];
  expect(locked.failures).toEqual(plain.failures);
});

test.for([
  ['export const scenario = 1', /must have a scenario.* as its default export/],
  ["import 'vitest-only'", /cannot be loaded.*kafka-double\/node-test[\s\S]*vitest-only/],
  ['export default () => process.exit(3)', /ended with code 3 during a run/],
])('the file %j gets a clear error', async ([scenario, message]) => {
  expect((await exploreFile(scenario)).message).toMatch(message);
});
