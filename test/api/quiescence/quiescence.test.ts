import { setTimeout as realSleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import '../../../matchers/runners/vitest.mjs';
import { explore } from '../../../src/index.js';
import { cluster, copier, kafkajs, never, sleep } from '../support/cluster.js';

const TOPICS = { topics: { orders: {}, invoices: {} } };
const keyed = (...keys) => keys.map((key) => ({ key, value: '' }));
const exactlyOnce = (kafka, options) =>
  expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'), options);

async function withOrders(...keys) {
  const kafka = await cluster(TOPICS);
  await kafka.topic('orders').append(keyed(...keys));
  return kafka;
}

/** A consumer of `orders`. `handle` gets each key, what writes it to `invoices`, and the consumer. */
const billing =
  (handle, options = {}) =>
  async ({ brokers }) => {
    const client = kafkajs(brokers);
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing', ...options })];
    await producer.connect();
    await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
    const send = (key) => producer.send({ topic: 'invoices', messages: keyed(key) });
    await consumer.run({ eachMessage: ({ message }) => handle(String(message.key), send, consumer) });
    return () => Promise.all([consumer.disconnect(), producer.disconnect()]);
  };

test('a cron job is not taken for the retry of a record', async () => {
  const kafka = await withOrders('a');
  let ticks = 0;
  const schedule = (delayMs) => setTimeout(() => ++ticks && schedule(900_000), delayMs);
  kafka.run((context) => schedule(120_000) && billing((key, send) => send(key))(context));
  await exactlyOnce(kafka);
  expect(ticks).toBe(2);
});

describe('a duplicate fails a matcher when it comes', () => {
  test.for([
    ['from an interval of minutes', (write) => void setInterval(write, 120_000)],
    ['from a retry after half an hour', (write) => void setTimeout(write, 1_800_000)],
    [
      'from the third of several equal retries',
      (write) => {
        const retry = (left) => void setTimeout(() => (left > 1 ? retry(left - 1) : write()), 900_000);
        retry(3);
      },
    ],
    ['from a timer, minutes later', (write) => void setTimeout(write, 300_000)],
    [
      'at the end of a backoff',
      (write) =>
        void sleep(70_000)
          .then(() => sleep(140_000))
          .then(write),
    ],
    [
      'after several equal pauses',
      (write) =>
        void Array(4)
          .fill(50_000)
          .reduce((chain, ms) => chain.then(() => sleep(ms)), sleep(0))
          .then(write),
    ],
  ])('%s', async ([, later]) => {
    const kafka = await withOrders('a');
    kafka.run(billing((key, send) => send(key).then(() => later(() => send(key)))));
    await expect(exactlyOnce(kafka)).rejects.toThrow(/not after the system had run on[\s\S]*'a' 2 times/);
  });

  test('from the last record of a long backlog', async () => {
    const kafka = await withOrders(...Array.from({ length: 200 }, (_, index) => `order ${index}`));
    kafka.run(billing((key, send) => sleep(1000).then(() => /^order (0|199)$/.test(key) && send('a'))));
    await expect(expect(kafka.topic('invoices')).toHaveNoDuplicates()).rejects.toThrow("'a' 2 times");
  });

  test('from a client in real time that is still busy with its record', async () => {
    const kafka = await withOrders('a');
    onTestFinished(
      await billing((key, send) =>
        send(key)
          .then(() => realSleep(400))
          .then(() => send(key)),
      )(kafka),
    );
    await expect(exactlyOnce(kafka)).rejects.toThrow("'a' 2 times");
  });

  test('from a child that only produces, and retries after a lost answer', async () => {
    const kafka = await cluster(TOPICS);
    const program = `
      const producer = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], logLevel: 0 }).producer();
      producer.connect().then(() => producer.send({ topic: 'invoices', messages: [{ key: 'a', value: '' }] }));`;
    kafka.onResponse('Produce').fail('REQUEST_TIMED_OUT');
    kafka.spawn(process.execPath, ['-e', program]);
    const verdict = expect(kafka.topic('invoices'))
      .toHaveNoDuplicates()
      .then(() => kafka.stop());
    await expect(verdict).rejects.toThrow("'a' 2 times");
  });

  test('from a child that is slow to come back', async () => {
    const program = `
      const client = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], logLevel: 0 });
      const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
      producer.connect()
        .then(() => new Promise((resolve) => setTimeout(resolve, 3200)))
        .then(() => consumer.subscribe({ topics: ['orders'], fromBeginning: true }))
        .then(() => consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) }));`;
    const scenario = async (kafka) => {
      await kafka.topic('orders').append(keyed('a'));
      kafka.spawn(process.execPath, ['-e', program], { name: 'billing' });
      await exactlyOnce(kafka);
    };
    const replay = 'kd1:000000:0::crash,billing,after,Produce,1';
    await expect(explore(scenario, { ...TOPICS, replay })).rejects.toThrow("'a' 2 times");
  });
});

test('a claim that nothing is written waits for a child that is slow to get into its group', async () => {
  const kafka = await withOrders('a');
  const program = `
    const client = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], logLevel: 0, retry: { initialRetryTime: 20 } });
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    producer.connect()
      .then(() => consumer.subscribe({ topics: ['orders'], fromBeginning: true }))
      .then(() => consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) }));`;
  kafka.onRequest('JoinGroup').delay('1.5s');
  kafka.spawn(process.execPath, ['-e', program]);
  await expect(expect(kafka.topic('invoices')).toHaveRecords([])).rejects.toThrow('not after the system had run on');
});

describe('a correct app passes', () => {
  test.for([
    [
      'polls for ever',
      async () => {
        for (;;) await sleep(200 + 100 * Math.random());
      },
    ],
    ['has a job for tomorrow', () => sleep(86_400_000)],
  ])('that %s', async ([, background]) => {
    const kafka = await withOrders('a');
    const start = kafka.clock.now();
    kafka.run((context) => background() && copier()(context));
    await exactlyOnce(kafka);
    expect(kafka.clock.now() - start).toBeLessThan(120_000);
  });

  test('that drops a record, a claim that it wrote nothing', async () => {
    const kafka = await withOrders('a');
    kafka.run(billing(() => {}));
    await expect(kafka.topic('invoices')).toHaveRecords([]);
  });

  test('that writes a heartbeat for ever, a claim under not', async () => {
    const kafka = await withOrders('a');
    kafka.run(billing((_key, send) => void setInterval(() => send('alive'), 5000)));
    await expect(kafka.topic('invoices')).not.toContainRecords(keyed('a'));
  });

  test('that has paused for good', async () => {
    const kafka = await withOrders('a', 'b');
    kafka.run(billing((key, send, consumer) => send(key).then(() => consumer.pause([{ topic: 'orders' }]))));
    await expect(kafka.topic('invoices')).toHaveRecords(keyed('a'));
  });

  test.for([
    ['crashes', (kafka) => kafka.onRequest('Produce').crash()],
    ['refuses every write of', (kafka) => kafka.onRequest('Produce', { times: Infinity }).fail('NOT_ENOUGH_REPLICAS')],
  ])('that the test %s, a claim that it wrote nothing', async ([, obstruct]) => {
    const kafka = await withOrders('a');
    obstruct(kafka);
    kafka.run(copier());
    await expect(kafka.topic('invoices')).toHaveRecords([]);
  });

  test('without waiting for its timers, where the test gives `quiet`', async () => {
    const kafka = await withOrders('a');
    kafka.run(billing((key, send) => void setTimeout(() => send(key), 120_000)));
    await expect(kafka.topic('invoices')).toHaveRecords([], { quiet: '1m' });
    await expect(kafka.topic('invoices')).toHaveRecords(keyed('a'));
    await kafka.stop();
  });
});

describe('an app that is stuck on its first record', () => {
  const throws = () => Promise.reject(new Error('no database'));
  const handlers = [
    ['throws each time', throws],
    ['never returns', never],
    ['stops its consumer', () => Promise.reject(Object.assign(new Error('fatal'), { retriable: false }))],
  ];
  const claims = [
    ['toHaveRecords([])', (kafka) => expect(kafka.topic('invoices')).toHaveRecords([])],
    ['not.toContainRecords', (kafka) => expect(kafka.topic('invoices')).not.toContainRecords(keyed('a'))],
    ['no Produce', (kafka) => expect(kafka).toHaveReceived('Produce', { times: 0 })],
    ['at most once', (kafka) => expect(kafka.topic('orders')).toBeDeliveredAtMostOnce(kafka.topic('invoices'))],
  ];

  test.for(handlers.flatMap(([how, handle]) => claims.map(([name, claim]) => [name, how, claim, handle])))(
    'does not pass %s where its handler %s',
    async ([, , claim, handle]) => {
      const kafka = await withOrders('a');
      kafka.run(billing(handle), { name: 'billing' });
      await expect(claim(kafka)).rejects.toThrow(/^billing (is stuck|never got past).*offset 0 of orders-0/);
    },
  );

  test('or never begins to read does not pass either', async () => {
    const kafka = await withOrders('a');
    kafka.run(() => void setInterval(() => {}, 1000), { name: 'billing' });
    await expect(expect(kafka.topic('invoices')).toHaveRecords([])).rejects.toThrow(
      'billing never began to read "orders"',
    );
  });

  test('can be shown to have committed nothing', async () => {
    const kafka = await withOrders('a');
    kafka.run(billing(throws));
    await expect(kafka.group('billing')).toHaveCommitted({});
  });

  test('or on a later one does not pass for what it wrote before', async () => {
    const kafka = await withOrders('a', 'b');
    kafka.run(billing((key, send) => (key === 'a' ? send(key) : throws())));
    await expect(expect(kafka.topic('invoices')).toHaveRecords(keyed('a'))).rejects.toThrow(
      /offset 1 of orders-0.*again and again/,
    );
  });
});

describe('a write after the verdict', () => {
  async function plainProducer(kafka) {
    const producer = kafkajs(kafka.brokers, { clientId: 'shop' }).producer();
    await producer.connect();
    onTestFinished(() => producer.disconnect());
    const send = (key, topic = 'invoices') => producer.send({ topic, messages: keyed(key) });
    await send('a');
    return send;
  }
  const invoices = (kafka) => expect(kafka.topic('invoices'));
  const onlyA = (kafka) => invoices(kafka).toHaveRecords(keyed('a'));

  test('fails it as well where it is a duplicate that the app writes as it shuts down', async () => {
    const kafka = await withOrders('a');
    const app = kafka.run(
      billing((key, send) =>
        send(key).then(() => process.once('SIGTERM', () => send(key).then(() => process.exit(0)))),
      ),
    );
    await exactlyOnce(kafka);
    await app.stop();
    await expect(kafka.stop()).rejects.toThrow('passed, but app wrote afterwards');
  });

  test.for([
    ['toBeDeliveredExactlyOnce', exactlyOnce, 'a'],
    ['toHaveNoDuplicates', (kafka) => invoices(kafka).toHaveNoDuplicates(), 'a'],
    ['toHaveRecords', (kafka) => invoices(kafka).toHaveRecords(keyed('a')), 'b'],
    ['not.toContainRecords', (kafka) => invoices(kafka).not.toContainRecords(keyed('b')), 'b'],
  ])('of %s fails the test when the cluster stops', async ([matcher, claim, key]) => {
    const kafka = await withOrders('a');
    const send = await plainProducer(kafka);
    await claim(kafka);
    await kafka.wait(send(key));
    await expect(kafka.stop()).rejects.toThrow(
      new RegExp(`^${matcher} on .* passed, but the client "shop" wrote afterwards`),
    );
  });

  test.for([
    ['does not change it', exactlyOnce, (_kafka, send) => send('b')],
    [
      'follows new input',
      onlyA,
      (kafka, send) =>
        kafka
          .topic('orders')
          .append(keyed('b'))
          .then(() => send('b')),
    ],
    [
      'the test has caused, and reads',
      exactlyOnce,
      (kafka, send) =>
        send('b', 'orders')
          .then(() => send('a'))
          .then(() => kafka.topic('invoices').records()),
    ],
    [
      'a later matcher judges',
      exactlyOnce,
      (kafka, send) => send('a').then(() => invoices(kafka).not.toHaveNoDuplicates()),
    ],
    [
      'the test reads',
      (kafka) => invoices(kafka).toHaveRecords(keyed('a')),
      (kafka, send) => send('b').then(() => kafka.topic('invoices').records()),
    ],
  ])('is no failure where it is one that %s', async ([, claim, then]) => {
    const kafka = await withOrders('a');
    const send = await plainProducer(kafka);
    await claim(kafka);
    await then(kafka, send);
    await expect(kafka.stop()).resolves.toBeUndefined();
  });
});

test('a function whose second start finds the state of its first is told to give the file', async () => {
  const kafka = await withOrders('a');
  let started;
  const app = kafka.run((context) => (started ??= copier()(context)), { name: 'billing' });
  await kafka.onRequest('OffsetCommit').crash().reached();
  await app.restart();
  await expect(exactlyOnce(kafka)).rejects.toThrow(/billing was started again and did nothing.*entry file/);
});

test('where time is real, an app that is slow to begin is not blamed for having read nothing', async () => {
  const kafka = await cluster({ ...TOPICS, clock: 'real' });
  await kafka.topic('orders').append(keyed('a'));
  kafka.run(async (context) => {
    for (let round = 0; round < 40; round++) await sleep(50);
    await billing(async () => {})(context);
  });
  await expect(kafka.topic('invoices')).toHaveRecords([]);
  await expect(kafka).toHaveReceived('Fetch', { topic: 'orders' });
});
