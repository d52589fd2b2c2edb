import 'kafka-double/vitest';
import { ExplorationError, explore } from 'kafka-double';
import { Kafka } from 'kafkajs';
import { expect, test } from 'vitest';
import { startPaymentProvider } from './support/payment-provider.mjs';

const topics = { orders: {}, invoices: {}, transfers: {} };

const billing =
  (matcher) =>
  ({ startBilling }) =>
  async (kafka) => {
    const orders = kafka.topic('orders');
    await orders.append([
      { key: 'a', value: { total: 5 } },
      { key: 'b', value: { total: 7 } },
    ]);
    kafka.run(startBilling, { name: 'billing' });
    // Once all is committed, a missing record will never come, so the last wait can be short.
    await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 2 } });
    await expect(orders)[matcher](kafka.topic('invoices'), { realTimeout: '10s' });
  };

const importing =
  ({ importStatement }) =>
  async (kafka) => {
    const statement = [
      { id: 'a', amount: 5 },
      { id: 'b', amount: 7 },
    ];
    await kafka.run((context) => importStatement(context, statement), { name: 'importer' }).result();
    await expect(kafka.topic('transfers')).toHaveRecords([{ key: 'a' }, { key: 'b' }]);
  };

// The tokens are as the lessons' explorations printed them on the double. Every release must go on reading them.
const LESSONS = [
  {
    lesson: 'commit-before-effect',
    scenario: billing('toBeDeliveredAtLeastOnce'),
    replay: 'kd1:72e482:0:1798183938064:crash,billing,before,Produce,1',
    symptom: /Never delivered:\s+'a'/,
  },
  {
    lesson: 'offsets-outside-transaction',
    scenario: billing('toBeDeliveredExactlyOnce'),
    replay: 'kd1:f62169:0:1798183938315:crash,billing,before,OffsetCommit,1',
    symptom: /1 more often/,
    // The corrected app never sends an OffsetCommit.
    refusal: 'no longer fits the app: the run never came to its crash before OffsetCommit number 1 of billing',
  },
  {
    lesson: 'no-idempotence',
    scenario: importing,
    replay: 'kd1:24c25d:0:1798183943881:lost-response,importer,after,Produce,1',
    symptom: /key=a -> offset 0[\s\S]*key=a -> offset 1/,
  },
];

const serving = (file) => async (kafka) => {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'billing' });
  await kafka.waitFor(async () => expect(await kafka.group('billing').offsets()).toEqual({ orders: { 0: 1 } }));
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'), { timeout: '20s' });
};

const paying = (file) => async (kafka) => {
  const provider = await startPaymentProvider();
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL(file, import.meta.url), { name: 'payments', env: { PAY_URL: provider.url } });
  await expect(kafka.group('payments')).toHaveNoLag();
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(provider.charged, { timeout: '5s' });
};

/** Two importers race, and the test takes it for granted that the one with the head start wins. */
const racing = async (kafka) => {
  const { importStatement } = await import('./no-idempotence/corrected.mjs');
  const start = (id) => kafka.run((context) => importStatement(context, [{ id, amount: 5 }]), { name: id }).result();
  // It is ready to write beforehand, since on a busy machine its start could take longer than the other is late.
  const held = kafka.onRequest('Produce', { process: 'b' }).hold();
  const second = start('b');
  await held.reached();
  const first = start('a');
  await kafka.until(() => kafka.history().some(({ api, process }) => api === 'Produce' && process === 'a'));
  held.release();
  await Promise.all([first, second]);
  await expect(kafka.topic('transfers')).toHaveRecords([{ key: 'a' }, { key: 'b' }], { timeout: '5s' });
};

// The slowest come first.
const KINDS = [
  ['outage,payments,before,http.POST,1', paying('error-swallowed/buggy.mjs'), /^'a' is never delivered/],
  ['broker-silence,billing,after,Produce,1', serving('acks-one/corrected.mjs'), /^'a' is delivered .* more than once/],
  ['broker-crash,billing,before,Produce,1,lagging', serving('acks-one/buggy.mjs'), /^'a' is never delivered/],
  ['stop,billing,before,ListOffsets,1', serving('work-skipped-after-sigterm/buggy.mjs'), /^'a' is never delivered/],
  ['reorder,a,before,Produce,1,late:a+b', racing, /a's Produce to transfers .* came late/],
  ['duplicate,test,at,orders,1', paying('duplicate-input/buggy.mjs'), /^'a' is delivered .* more than once/],
  ['poison,test,at,orders,1,tombstone', poisoned, /^billing .* if a tombstone came before key=a|Never delivered/],
];

async function poisoned(kafka) {
  await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
  kafka.run(new URL('poison-record/buggy.mjs', import.meta.url), { name: 'billing' });
  await kafka.waitFor(() =>
    expect(kafka.history().filter(({ change }) => change === 'threw').length).toBeGreaterThan(1),
  );
  await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'), { timeout: '5s' });
}

test.concurrent.for(KINDS)('%s fails on real Kafka as on the double', async ([faults, scenario, symptom]) => {
  for (const target of ['double', 'real']) {
    const replay = `kd2:72e482:0::${faults}`;
    await expect(explore(scenario, { target, topics, replay }), target).rejects.toThrow(symptom);
  }
});

test.concurrent('effects are learnt on the double, and real Kafka gets an undisturbed run and the replay', async () => {
  const { startBilling } = await import('./commit-before-effect/buggy.mjs');
  const targets = [];
  const scenario = async (kafka) => {
    const refusal = await kafka
      .topic('invoices')
      .compact()
      .catch((error) => error);
    targets.push(refusal?.name === 'UnsupportedOnTargetError' ? 'real' : 'double');
    await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
    kafka.run(startBilling, { name: 'billing' });
  };
  const options = {
    target: 'real',
    topics,
    expect: 'at-least-once',
    replay: 'kd2:72e482:0::crash,billing,before,Produce,1',
  };
  await expect(explore(scenario, options)).rejects.toThrow(/in topic invoices is lost/);
  expect(targets).toEqual(['double', 'double', 'double', 'real', 'real']);
});

test.concurrent('a replay on real Kafka waits for a point that comes long after the commit', async () => {
  const app = async ({ brokers }) => {
    const client = new Kafka({ brokers, logLevel: 0 });
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    await producer.connect();
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    const bill = (message) => producer.send({ topic: 'invoices', messages: [message] });
    await consumer.run({ eachMessage: async ({ message }) => void setTimeout(bill, 9000, message) });
  };
  const scenario = async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: { total: 5 } });
    kafka.run(app, { name: 'billing' });
  };
  const replay = 'kd2:72e482:0::crash,billing,before,Produce,1';
  const error = await explore(scenario, { target: 'real', topics, expect: 'at-least-once', replay }).catch((e) => e);
  expect(error.message).toMatch(/in topic invoices is lost/);
  // A coordinator that is not there yet would add lookups, and so shift a token's points.
  expect(error.report.failures[0].timeline).not.toMatch(/COORDINATOR_NOT_AVAILABLE/);
});

async function replayOn(app, { lesson, scenario, replay }) {
  return explore(scenario(await import(`./${lesson}/${app}.mjs`)), { target: 'real', topics, replay });
}

// Side by side, since each spends most of its time waiting for a session to run out.
for (const each of LESSONS) {
  const { lesson, symptom, refusal } = each;

  test.concurrent(`on real Kafka, the token of ${lesson} reproduces the bug`, async () => {
    const error = await replayOn('buggy', each).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ExplorationError);
    expect(error.report).toMatchObject({ runs: 1, failures: [{ faults: [expect.any(String)] }] });
    expect(error.message).toMatch(symptom);
  });

  test.concurrent(`on real Kafka, it ${refusal ? 'does not fit' : 'passes on'} the corrected ${lesson}`, async () => {
    if (refusal) await expect(replayOn('corrected', each)).rejects.toThrow(refusal);
    else expect(await replayOn('corrected', each)).toMatchObject({ runs: 1, failures: [] });
  });
}
