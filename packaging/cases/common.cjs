// What every runner runs. A title with FAILS is meant to fail, and support/outcomes.mjs says how.
const assert = require('node:assert');
const { setTimeout: sleep } = require('node:timers/promises');
const { ExplorationError, explore, startKafka, withKafka } = require('kafka-double');
const { Kafka } = require('kafkajs');
const { billsThroughCrash, mark, options, startBilling } = require('./billing.cjs');

const HOUR_MS = 3_600_000;

module.exports = ({ test, describe, beforeAll, afterAll, beforeEach, afterEach, expect, concurrently, briefly }) => {
  const delivers = (matcher) => async (kafka) => {
    await mark(kafka, 'exploration');
    await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
    kafka.run(startBilling, { name: 'billing' });
    await expect(kafka.topic('orders'))[matcher](kafka.topic('invoices'));
  };

  test(
    'restarts a crashed app',
    withKafka((kafka) => billsThroughCrash(kafka, expect), options),
  );

  test('explores', async () => {
    const { runs, deterministic } = await explore(delivers('toBeDeliveredAtLeastOnce'), { ...options, maxRuns: 6 });
    assert.deepStrictEqual({ runs, deterministic }, { runs: 6, deterministic: true });
  });

  test('catches a failed exploration', () =>
    assert.rejects(explore(delivers('toBeDeliveredExactlyOnce'), options), ExplorationError));

  test(
    'gives a process the clock and an environment',
    withKafka(async (kafka) => {
      const app = async () => {
        const [date, uptime] = [Date.now(), performance.now()];
        await new Promise((resolve) => setTimeout(resolve, HOUR_MS));
        await sleep(HOUR_MS);
        return `${process.env.REGION} ${Date.now() - date} ${performance.now() - uptime}`;
      };
      const result = await kafka.run(app, { env: { REGION: 'north' } }).result({ timeout: '3h' });
      assert.strictEqual(result, `north ${2 * HOUR_MS} ${2 * HOUR_MS}`);
      assert.strictEqual(process.env.REGION, undefined);
    }),
  );

  test(
    'keeps what ends a process from the runner',
    withKafka(async (kafka) => {
      const fail = () => assert.fail('It ends only the process');
      const endings = [
        () => setTimeout(fail, 10),
        () => setImmediate(fail),
        () => process.nextTick(fail),
        () => Promise.resolve().then(fail),
        () => process.exit(1),
      ];
      for (const end of endings) {
        const app = kafka.run(() => void [setInterval(() => {}, 1000), end()]);
        assert.strictEqual(await app.exited(), 1, String(end));
      }
      let caught = 0;
      const catcher = kafka.run(() => void [process.on('uncaughtException', () => caught++), setImmediate(fail)]);
      assert.deepStrictEqual([await catcher.exited(), caught], [0, 1]);
      const app = kafka.run(() => void [setInterval(() => {}, 1000), process.on('SIGTERM', () => process.exit(0))]);
      await app.result();
      await app.stop();
      assert.strictEqual(await app.exited(), 0);
    }),
  );

  test(
    'compares bytes, objects and headers',
    withKafka(async (kafka) => {
      const topic = kafka.topic('orders');
      await topic.append([
        { key: new Uint8Array([1, 2]), value: Buffer.from([3]), headers: { trace: ['x'].join() } },
        { value: { lines: [{ count: 1 }] } },
      ]);
      await expect(topic).toHaveRecords([
        { key: Buffer.from([1, 2]), value: new Uint8Array([3]), headers: { trace: 'x' } },
        { key: null, value: { lines: [{ count: 1 }] }, headers: {} },
      ]);
      await expect(topic).not.toContainRecords([{ value: { lines: [{ count: 2 }] } }]);
    }),
  );

  test(
    'spawns a child',
    withKafka(async (kafka) => {
      const child = kafka.spawn(process.execPath, ['-p', 'process.env.KAFKA_BROKERS']);
      assert.match(await child.result({ realTimeout: '60s' }), /^127\.0\.0\.1:\d+/);
    }),
  );

  test(
    'serves a Schema Registry',
    withKafka(async (kafka) => {
      const registry = await kafka.schemaRegistry();
      const schemas = {
        AVRO: { type: 'record', name: 'Order', fields: [{ name: 'total', type: 'int' }] },
        PROTOBUF: 'syntax = "proto3"; message Order { int32 total = 1; }',
        JSON: { type: 'object', properties: { total: { type: 'integer' } } },
      };
      for (const [type, schema] of Object.entries(schemas)) {
        await registry.register(type, schema, { type });
        const topic = kafka.topic(type, { value: registry.codec(type) });
        await topic.append({ value: { total: 5 } });
        await expect(topic).toHaveRecords([{ value: { total: 5 } }]);
      }
      const app = kafka.run(async () => (await fetch(`${registry.url}/subjects`)).text());
      assert.strictEqual(await app.result({ realTimeout: '60s' }), '["AVRO","JSON","PROTOBUF"]');
    }),
  );

  test(
    'signs in over TLS',
    withKafka(
      async (kafka) => {
        const app = kafka.run(async ({ clientSettings }) => {
          const admin = new Kafka({ ...clientSettings({ mechanism: 'SCRAM-SHA-256' }).kafkajs, logLevel: 0 }).admin();
          await admin.connect();
          return (await admin.listTopics()).join();
        });
        assert.strictEqual(await app.result(), 'orders');
      },
      { security: { tls: true, users: { billing: 'secret' } }, topics: { orders: {} } },
    ),
  );

  test('loads the launchers of real Kafka on first use', async () => {
    // No Java is on the PATH, which only a launcher can find out.
    await assert.rejects(startKafka({ target: 'jvm' }), /Java/);
  });

  test(
    'matcher FAILS ../../<a>:"*?\\ $(b)',
    withKafka(async (kafka) => {
      await mark(kafka, 'matcher');
      await expect(kafka.topic('of-matcher')).toHaveRecords([{ value: { total: 6 } }]);
    }),
  );

  test('exploration FAILS', () => explore(delivers('toBeDeliveredExactlyOnce'), options));

  briefly(
    'timeout FAILS',
    withKafka(async (kafka) => {
      await mark(kafka, 'timeout');
      kafka.run(() => void setInterval(() => {}, 1000), { name: 'sleeper' });
      await new Promise(() => {});
    }),
  );

  briefly('overrun FAILS', () =>
    explore(async (kafka) => {
      await mark(kafka, 'overrun');
      await new Promise(() => {});
    }),
  );

  test('refuses to await withKafka', () => assert.rejects(async () => withKafka(() => {}), /has run nothing/));

  test(
    'unused FAILS',
    withKafka(async (kafka) => {
      await mark(kafka, 'unused');
      kafka.onRequest('Produce').drop();
    }),
  );

  test(
    'text FAILS',
    withKafka(async (kafka) => {
      await mark(kafka, 'text');
      throw 'only text';
    }),
  );

  test(
    'assertion FAILS',
    withKafka(async (kafka) => {
      await mark(kafka, 'assertion');
      assert.strictEqual(1, 2);
    }),
  );

  describe('with a cluster from beforeEach', () => {
    let kafka;
    beforeEach(async () => {
      kafka = await startKafka();
    });
    afterEach(() => kafka.stop());

    test('manual FAILS', async () => {
      await mark(kafka, 'manual');
      throw new Error('It was started by hand');
    });

    test('teardown FAILS', async () => {
      await mark(kafka, 'teardown');
      kafka.onRequest('Produce').drop();
    });
  });

  describe('with a cluster from beforeAll', () => {
    let kafka;
    beforeAll(async () => {
      kafka = await startKafka();
    });
    afterAll(() => kafka.stop());

    test('shares a cluster', () => mark(kafka, 'shared'));

    test('shared FAILS', () => Promise.reject(new Error('It ran on a shared cluster')));
  });

  // Neither goes on until both have a cluster.
  const arrivals = [];
  const meet = () => new Promise((resolve) => arrivals.push(resolve) === 2 && arrivals.map((go) => go()));
  concurrently({
    'concurrent FAILS': withKafka(async (kafka) => {
      await meet();
      await billsThroughCrash(kafka, expect);
      await mark(kafka, 'concurrent');
      throw new Error('It ran beside another');
    }, options),
    'runs beside a test that fails': withKafka(async (kafka) => {
      await meet();
      await billsThroughCrash(kafka, expect);
    }, options),
  });
};
