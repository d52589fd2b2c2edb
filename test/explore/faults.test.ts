import { createServer } from 'node:http';
import { beforeEach, describe, expect, test } from 'vitest';
import { crashPoint, explore } from '../../src/index.js';
import { kafkajs, keysOf, sleep } from '../api/support/cluster.js';
import { listening } from '../api/support/servers.js';
import { billing, copying, failureOf, replaying, service, TOPICS, warnings } from './support/scenarios.js';

beforeEach(() => void warnings());

const changesOf = (kafka) =>
  kafka.history().flatMap(({ type, change, time }) => (type === 'process' ? [[change, time]] : []));

describe('stop', () => {
  test('kills a process that outstays the grace period, and starts it again', async () => {
    const scenario = async (kafka) => {
      await kafka
        .run(async () => {
          process.on('SIGTERM', () => setInterval(() => {}, 1000));
          await crashPoint('step');
          await sleep(10);
        })
        .exited();
      expect(changesOf(kafka).slice(1, 4)).toEqual([
        ['stopping', 0],
        ['crashed', 30_000],
        ['started', 30_000],
      ]);
    };
    await explore(scenario, { replay: 'kd2:abc123:0:0:stop,app,at,step,1:app' });
  });

  test('is left out for a process without a listener, where it equals a crash', async () => {
    const runsWith = async (listen) => {
      const app = () => crashPoint(listen() && 'step');
      return (await explore((kafka) => kafka.run(app).exited(), { faults: ['crash', 'stop'] })).runs;
    };
    expect([await runsWith(() => true), await runsWith(() => process.on('SIGTERM', () => {}))]).toEqual([3, 4]);
  });
});

describe('outage', () => {
  const calling = (seen, url) => async (kafka) => {
    const app = async () => {
      for (let response; !response?.ok; await sleep(50_000)) {
        response = await fetch(url, { method: 'POST' }).catch(() => undefined);
        seen.push(response?.status ?? 'lost');
      }
    };
    // Far less than the outage lasts, which does not count against it.
    await kafka.run(app).exited({ timeout: '100s' });
    expect((await fetch(url)).status).toBe(200);
  };

  test.for([
    ['before', [503, 503, 503, 200]],
    ['after', ['lost', 503, 503, 200]],
  ])('%s a call refuses the app for two minutes', async ([phase, expected]) => {
    const [seen, port] = [[], await listening(createServer((_request, response) => response.end()))];
    await explore(calling(seen, `http://127.0.0.1:${port}/`), replaying(`outage,app,${phase},http.POST,1:app`));
    expect(seen).toEqual(expected);
  });

  test("of the broker leaves the scenario's own writes and reads alone", async () => {
    const scenario = async (kafka) => {
      kafka.run(service(copying), { name: 'billing' });
      await kafka.until(() => kafka.history().some(({ type }) => type === 'fault'));
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      expect([await keysOf(kafka.topic('orders')), await keysOf(kafka.topic('invoices'))]).toEqual([['a'], []]);
      await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a' }]);
    };
    await explore(scenario, replaying('outage,billing,before,JoinGroup,1'));
  });

  test('meets a process as it first connects', async () => {
    const app = async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect().catch(() => {});
      await producer.send({ topic: 'invoices', messages: [{ key: 'a', value: '1' }] }).catch(() => {});
      await producer.disconnect();
    };
    const scenario = async (kafka) => {
      await kafka.run(app, { name: 'relay' }).exited();
      expect(await keysOf(kafka.topic('invoices'))).toEqual(['a']);
    };
    const options = { topics: TOPICS, faults: ['outage'], only: { operation: 'ApiVersions' } };
    const { message } = await failureOf(explore(scenario, options));
    expect(message).toContain('if the broker was down for two minutes as relay first connected');
  });
});

test('the time that a fault lasts is added to an advance', async () => {
  const scenario = async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    kafka.run(service(copying), { name: 'billing' });
    await kafka.clock.advance('1m');
    expect(await keysOf(kafka.topic('invoices'))).toEqual(['a']);
  };
  expect(await explore(scenario, replaying('outage,billing,before,Produce,1'))).toMatchObject({ failures: [] });
});

test('broker-silence makes a producer time out and write again', async () => {
  const scenario = billing(service(copying), { matcher: 'toBeDeliveredExactlyOnce' });
  const { message } = await failureOf(
    explore(scenario, { topics: TOPICS, only: { kind: 'broker-silence', operation: 'Produce' } }),
  );
  expect(message).toMatch(
    /^'a' is delivered .* more than once if the broker fell silent before applying billing's Produce/,
  );
});

test.for([0, 1, 2, 3])('broker-crash finds what acks=1 loses, wherever the seed %i puts the leaders', async (seed) => {
  const app = async (context) => {
    const producer = kafkajs(context.brokers).producer();
    await producer.connect();
    await service(() => (message) => producer.send({ topic: 'invoices', acks: 1, messages: [message] }))(context);
  };
  const options = { topics: TOPICS, seed, only: { kind: 'broker-crash', operation: 'Produce' } };
  const { report } = await failureOf(explore(billing(app), options));
  expect(report.findings).toMatchObject([{ id: expect.stringMatching(/^unreplicated-/) }]);
});

describe('reorder', () => {
  const reorder = { topics: { ...TOPICS, payments: {} }, faults: ['reorder'] };

  test('lands two racing writers in either order', async () => {
    const orders = new Set();
    const writer = (key) => async (context) => {
      const producer = kafkajs(context.brokers).producer();
      await producer.connect();
      await producer.send({ topic: 'orders', messages: [{ key, value: '' }] });
      await producer.disconnect();
    };
    await explore(async (kafka) => {
      await Promise.all(['a', 'b'].map((name) => kafka.run(writer(name), { name }).exited()));
      orders.add((await keysOf(kafka.topic('orders'))).join(''));
    }, reorder);
    expect([...orders].sort()).toEqual(['ab', 'ba']);
  });

  test('lets either of two topics come first', async () => {
    const orders = new Set();
    await explore(async (kafka) => {
      const seen = [];
      for (const topic of ['orders', 'payments']) await kafka.topic(topic).append({ value: 1 });
      kafka.run(service(() => (_message, topic) => seen.push(topic), { topics: ['orders', 'payments'] }));
      await kafka.until(() => seen.length === 2);
      orders.add(seen.join());
    }, reorder);
    expect([...orders].sort()).toEqual(['orders,payments', 'payments,orders']);
  });

  test('adds to a crash: a slow call that nobody awaits is lost after the commit', async () => {
    const saved = [];
    const port = await listening(createServer(({ url }, response) => response.end(String(saved.push(url.slice(1))))));
    const scenario = async (kafka) => {
      saved.length = 0;
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      const save = ({ key }) => void fetch(`http://127.0.0.1:${port}/${key}`, { method: 'PUT' });
      // The call is out before the commit is, unless its server is slow.
      kafka.run(service(() => (message) => sleep(save(message) ?? 100)));
      await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(() => saved, { timeout: '2m' });
    };
    await explore(scenario, { topics: TOPICS, faults: ['crash'] });
    const { report } = await failureOf(explore(scenario, { topics: TOPICS, faults: ['crash', 'reorder'] }));
    expect(report.failures[0].faults).toEqual([
      "app's PUT /a came late",
      expect.stringMatching(/^app crashed .*OffsetCommit/),
    ]);
  });

  test('adds to a crash only at writes, however many reads overtake the slow one', async () => {
    const port = await listening(createServer((_request, response) => response.end()));
    const call = (method, path) => fetch(`http://127.0.0.1:${port}/${path}`, { method });
    const crashesAfterReorder = [];
    const scenario = async (kafka) => {
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      const work = () =>
        Promise.all([
          call('PUT', 'a'),
          sleep(100)
            .then(() => call('GET', 'rate'))
            .then(() => call('PUT', 'b')),
        ]);
      kafka.run(service(() => work));
      await expect(kafka.group('billing')).toHaveNoLag();
      const [reorder, crash] = kafka.timeline().match(/(?<=fault explore: ).*/g) ?? [];
      if (reorder?.includes('PUT /a came late') && crash) crashesAfterReorder.push(crash);
    };
    await explore(scenario, { topics: TOPICS, faults: ['crash', 'reorder'], only: { operation: /PUT|GET/ } });
    expect(crashesAfterReorder).toContainEqual(expect.stringContaining('before PUT /b'));
    expect(crashesAfterReorder).not.toContainEqual(expect.stringContaining('before GET /rate'));
  });

  test('adds to a crash: input comes in two fetches, with a commit between', async () => {
    const counting = ({ send }) => {
      const seen = new Set();
      return ({ key }) => send({ key, value: String(seen.add(String(key)).size) });
    };
    const scenario = async (kafka) => {
      await billing(service(counting), { keys: ['a', 'b'] })(kafka);
      expect((await kafka.topic('invoices').records()).at(-1).value).toBe('2');
    };
    await explore(scenario, { topics: TOPICS, faults: ['crash'] });
    const { report } = await failureOf(explore(scenario, { topics: TOPICS, faults: ['crash', 'reorder'] }));
    expect(report.failures[0].faults[0]).toBe("billing's Fetch from orders brought only its first record");
    expect(report.findings[0].remedy).toContain('only in memory');
  });
});

test("duplicate and poison reach the app, and not the scenario's own reads", async () => {
  const inputs = [];
  await explore(
    async (kafka) => {
      const seen = [];
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      await kafka.topic('invoices').append({ key: 'unread', value: 1 });
      kafka.run(
        service(
          () =>
            ({ value }) =>
              seen.push(value?.toString('latin1')),
        ),
      );
      await expect(kafka.group('billing')).toHaveNoLag();
      await expect(kafka.topic('orders')).toHaveRecords([{ key: 'a' }]);
      expect(await keysOf(kafka.topic('orders'))).toEqual(['a']);
      inputs.push(seen);
    },
    { topics: TOPICS, faults: ['duplicate', 'poison'] },
  );
  expect(inputs).toEqual([['1'], ['1'], ['1', '1'], [undefined, '1'], ['{"\xff', '1']]);
});
