import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Kafka } from 'kafkajs';
import { describe, expect, test } from 'vitest';
import { explore } from '../../src/index.js';
import { listening } from '../api/support/servers.js';
import { project } from '../sim/loader/support.mjs';
import { billing, copying, failureOf, replaying, service, TOPICS, warnings } from './support/scenarios.js';

const SEVERAL = { topics: TOPICS, faults: ['crash', 'lost-response', 'error'], all: true };
const exactlyOnce = (setUp) => billing(service(setUp), { keys: ['a', 'b'], matcher: 'toBeDeliveredExactlyOnce' });

test('failures with one cause are one finding', async () => {
  const { report, message } = await failureOf(explore(exactlyOnce(copying), SEVERAL));
  expect(report.failures.length).toBeGreaterThan(5);
  expect(report.findings).toMatchObject([{ failures: report.failures, remedy: expect.stringContaining('idempotent') }]);
  expect(message).toContain(`${report.failures.length - 1} more runs fail the same way`);
});

describe('an app with two bugs', () => {
  const swallowing =
    ({ send }) =>
    (message) =>
      send(message).catch((error) => console.error(`Sending failed: ${error.name}`));
  const options = { topics: TOPICS, faults: ['crash', 'outage'], only: { operation: 'Produce' } };
  const exploring = (more) => explore(exactlyOnce(swallowing), { ...options, ...more });

  test('has two findings, each with its remedy, its token and what the app logged', async () => {
    const { message, report } = await failureOf(exploring({ all: true }));
    expect(report.findings.map(({ id }) => id.replace(/-\w+$/, ''))).toEqual(['repeated', 'swallowed']);
    expect(message).toMatch(/^2 findings in \d+ runs\.\n\n1\. 'a' is delivered to topic "invoices" more than once if /);
    expect(message).toMatch(
      /\n2\. .* never delivered .*\n +billing logged: Sending failed: .*\n +The error does not stop the commit/,
    );
    for (const { failures } of report.findings)
      expect(message).toContain(`Replay: KAFKA_DOUBLE_REPLAY=${failures[0].replay}`);
  });

  test('passes once both are accepted, by id or by words, and not before', async () => {
    warnings();
    const [{ id }] = (await failureOf(exploring())).report.findings;
    expect((await failureOf(exploring({ accept: [id] }))).message).toMatch(/^'a'.* never delivered/);
    expect(await exploring({ accept: [id, /never delivered/] })).toMatchObject({
      failures: [],
      findings: [{ isAccepted: true }, { isAccepted: true }],
    });
  });
});

test('an accepted finding that no longer occurs fails it', async () => {
  const exploring = explore(billing(service(copying)), {
    topics: TOPICS,
    faults: ['crash'],
    accept: ['more than once'],
  });
  await expect(exploring).rejects.toThrow("The accepted finding 'more than once' no longer occurs");
});

describe("the app's lines", () => {
  const main = `import { Kafka, type Producer } from 'kafkajs';
    interface Padding {
      removed: 'by the compiler';
    }
    const kafka = new Kafka({ brokers: String(process.env.KAFKA_BROKERS).split(','), logLevel: 0 });
    const [producer, consumer] = [kafka.producer() as Producer, kafka.consumer({ groupId: 'billing' })];
    producer.connect().then(() => consumer.subscribe({ topic: 'orders', fromBeginning: true })).then(() => consumer.run({
      autoCommit: false,
      async eachMessage({ topic, partition, message }) {
        await consumer.commitOffsets([{ topic, partition, offset: '1' }]);
        await producer.send({ topic: 'invoices', messages: [message] });
      },
    }));`;
  const SUMMARY =
    /^'a' is never delivered to topic "invoices" if billing crashed after OffsetCommit for billing \(\S*main\.ts:10\), before Produce to invoices \(key=a, \S*main\.ts:11\)\.\n.*commit last/;

  test('are those of its TypeScript, also in a replay', async () => {
    const scenario = billing(join(project({ 'main.ts': main }, ['kafkajs']), 'main.ts'));
    const { message, report } = await failureOf(explore(scenario, { topics: TOPICS }));
    expect(message).toMatch(SUMMARY);
    expect((await failureOf(explore(scenario, { topics: TOPICS, replay: report.failures[0].replay }))).message).toMatch(
      SUMMARY,
    );
  });

  test("follow a minified bundle's map past the packages in it", async () => {
    const directory = project({ 'main.ts': main }, ['kafkajs']);
    const output = { file: join(directory, 'dist/main.cjs'), format: 'cjs', sourcemap: true, minify: true };
    await (await import('rolldown')).build({ input: join(directory, 'main.ts'), platform: 'node', output });
    expect((await failureOf(explore(billing(output.file), { topics: TOPICS }))).message).toMatch(SUMMARY);
  });

  test("are the test file's own, for a function", async () => {
    const { message } = await failureOf(explore(exactlyOnce(copying), { topics: TOPICS }));
    const [, file, line] = /key=a, (\S+):(\d+)/.exec(message);
    expect(readFileSync(file, 'utf8').split('\n')[line - 1]).toContain('producer.send(');
  });
});

test('two places that swallow an error are two findings, each with its own line', async () => {
  const app = `import { Kafka } from 'kafkajs';
    const client = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: 0 });
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    await producer.connect();
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ async eachMessage({ message }) {
      const record = { topic: 'invoices', messages: [{ key: message.key, value: message.value }] };
      if (String(message.key) === 'a') await producer.send(record).catch(() => {});
      else await producer.send(record).catch(() => {});
    } });`;
  const file = join(project({ 'app.mjs': app }, ['kafkajs']), 'app.mjs');
  const options = { topics: TOPICS, faults: ['outage'], only: { operation: 'Produce' }, all: true };
  const { report } = await failureOf(explore(billing(file, { keys: ['a', 'b'] }), options));
  expect(report.findings.map(({ summary }) => /app\.mjs:\d+/.exec(summary)?.[0])).toEqual(['app.mjs:8', 'app.mjs:9']);
});

describe('an app that writes three records for each', () => {
  const TOPICS = ['invoices', 'emails', 'audit'];
  const findingsOf = async (handle, faults, reset = () => {}) => {
    const scenario = async (kafka) => {
      reset();
      await kafka.topic('orders').append(['a', 'b'].map((key) => ({ key, value: 5 })));
      kafka.run(
        service(
          ({ send, consumer }) =>
            (message) =>
              handle(
                TOPICS.map((topic) => () => send(message, topic)),
                consumer,
                message,
              ),
        ),
        { name: 'billing' },
      );
    };
    const options = { faults, only: { operation: 'Produce' }, all: true, expect: 'at-least-once' };
    const topics = Object.fromEntries(['orders', ...TOPICS].map((name) => [name, {}]));
    const { report } = await failureOf(explore(scenario, { ...options, topics }));
    return report.findings.map(({ id }) => id.replace(/-\w+$/, ''));
  };
  const inTurn = async (sends) => {
    for (const send of sends) await send();
  };

  test('has one finding for a commit before them all', async () => {
    const handle = (sends, consumer) =>
      consumer.commitOffsets([{ topic: 'orders', partition: 0, offset: '2' }]).then(() => inTurn(sends));
    expect(await findingsOf(handle, ['crash'])).toEqual(['committed-early']);
  });

  test('has one for a mark before them all', async () => {
    const marked = new Set();
    const server = createServer(({ url }, response) => response.end(String(marked.size < marked.add(url).size)));
    const url = `http://127.0.0.1:${await listening(server)}`;
    const handle = async (sends, _, { key }) => {
      const response = await fetch(`${url}/marks/${key}`, { method: 'PUT' });
      if ((await response.text()) === 'true') await inTurn(sends);
    };
    expect(await findingsOf(handle, ['crash'], () => marked.clear())).toEqual(['marked-early']);
  });

  test('has one for a catch around them all', async () => {
    expect(await findingsOf((sends) => inTurn(sends).catch(() => {}), ['outage'])).toEqual(['swallowed']);
  });

  test('has three for a catch around each', async () => {
    const handle = (sends) => inTurn(sends.map((send) => () => send().catch(() => {})));
    expect(await findingsOf(handle, ['outage'])).toEqual(Array(3).fill('swallowed'));
  });
});

test('what a handler threw is told with its line, though only kafkajs has logged it', async () => {
  const app = async ({ brokers }) => {
    const consumer = new Kafka({ brokers }).consumer({ groupId: 'billing' });
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => void message.value.toString() });
  };
  const scenario = async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    kafka.run(app, { name: 'billing' });
    await expect(kafka.group('billing')).toHaveNoLag();
  };
  const { report } = await failureOf(explore(scenario, replaying('poison,test,at,orders,1,tombstone')));
  expect(report.findings[0].appError).toMatch(
    /^billing logged: TypeError: Cannot read properties of null .*findings\.test\.ts:\d+\)$/,
  );
});

test('a replay shows its failure, whatever is accepted', async () => {
  const options = { ...replaying('crash,billing,after,Produce,1'), accept: [/more than once/] };
  const { message } = await failureOf(explore(exactlyOnce(copying), options));
  expect(message).toMatch(/^'a' is delivered to topic "invoices" more than once/);
  expect(message).not.toContain('accept');
});

test("an assertion's values are in the first line", async () => {
  const scenario = async () => assert.equal(2, 3);
  expect((await failureOf(explore(scenario))).report.findings[0].summary).toContain('strictly equal: 2 !== 3');
});
