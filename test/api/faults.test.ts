import { once } from 'node:events';
import { connect } from 'node:net';
import { InvalidOptionError, startKafka } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { describe, expect } from 'vitest';
import { kafkajsClient } from '../../specs/support/clients.js';
import { valuesOf } from '../../specs/support/faults.js';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { encodeRequest } from '../../src/kafka/protocol/frames.js';

const options = { brokers: 2, topics: { orders: { replicas: [[1]] }, refunds: { replicas: [[2]] } } };
const test = kafkaTest(options);

/** Sends each value in turn, with no retries, and gives what became of it. */
function sender(kafka, values, { topic = 'orders', name = 'shop' } = {}) {
  const app = async ({ brokers }) => {
    const producer = await kafkajsClient.producer(brokers, { retry: { retries: 0 } });
    const outcomes = [];
    for (const value of values) {
      const sent = producer.send({ topic, messages: [{ value }] });
      outcomes.push(await sent.then(() => 'ok').catch((error) => (error.cause ?? error).type ?? 'lost'));
    }
    await producer.disconnect();
    return outcomes;
  };
  return kafka.run(app, { name });
}

describe('a rule that could never apply is refused', () => {
  test.for([
    [(kafka) => kafka.onRequest('Prodcue'), "no API 'Prodcue'. Did you mean 'Produce'?"],
    [(kafka) => kafka.onResponse('offset_commit'), "Did you mean 'OffsetCommit'?"],
    [(kafka) => kafka.onRequest(), "Name one, such as 'Produce'"],
    [(kafka) => kafka.onRequest('Produce', 'orders'), 'expected an object with any of transactionalId, topic'],
    [(kafka) => kafka.onRequest('Heartbeat', { topic: 'orders' }), 'does not apply to Heartbeat requests'],
    [(kafka) => kafka.onRequest('Fetch', { group: 'billing' }), 'does not apply to Fetch requests'],
    [(kafka) => kafka.onRequest('Metadata', { partition: 0 }), 'does not apply to Metadata requests'],
    [(kafka) => kafka.onRequest('Produce', { topics: ['orders'] }), '"topics": there is no such key'],
    [(kafka) => kafka.onRequest('Produce', { topic: kafka.topic('orders') }), "expected a topic's name"],
    [(kafka) => kafka.onRequest('Produce', { broker: 3 }), 'one of the broker ids 1, 2, but got 3'],
    [(kafka) => kafka.onRequest('Produce', { partition: -1 }), '"partition": expected a whole number'],
    [(kafka) => kafka.onRequest('Produce', { process: kafka.broker(1) }), 'a process of this cluster'],
    [(kafka) => kafka.onRequest('Produce', { skip: 0.5 }), '"skip": expected a whole number'],
    [(kafka) => kafka.onRequest('Produce', { times: 0 }), '"times": expected a whole number from 1 up'],
    [(kafka) => kafka.onRequest('Produce', { where: true }), 'expected a function'],
    [(kafka) => kafka.onRequest('Produce').fail('NONE'), 'NONE means success'],
    [(kafka) => kafka.onRequest('Produce').fail('NOT_LEADER'), "Did you mean 'NOT_LEADER_OR_FOLLOWER'?"],
    [(kafka) => kafka.onRequest('Produce').fail(6), "Did you mean 'NOT_LEADER_OR_FOLLOWER'?"],
    [(kafka) => kafka.onRequest('Produce').fail('toString'), "no error named 'toString'"],
    [(kafka) => kafka.onRequest('*').fail('REQUEST_TIMED_OUT'), 'no error means the same to every API'],
    [(kafka) => kafka.onRequest('Produce').delay('soon'), '"delay": expected milliseconds'],
    [(kafka) => kafka.onRequest('Produce').crash('shop'), '"victim"'],
    [(kafka) => kafka.onPoint(''), 'the name that the app gives crashPoint'],
    [(kafka) => kafka.onPoint('charged', { topic: 'orders' }), "does not apply to onPoint('charged')"],
    [(kafka) => kafka.onStep('markers'), "expected one of 'txn-markers'"],
    [(kafka) => kafka.onStep('metadata', { process: 'shop' }), "does not apply to onStep('metadata')"],
  ])('$1', ([make, message], { kafka }) => {
    expect(() => make(kafka)).toThrow(InvalidOptionError);
    expect(() => make(kafka)).toThrow(message);
  });
});

describe('matching', () => {
  const REFUSED = 'INVALID_REQUIRED_ACKS';

  test('skip and times choose the occurrences', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce', { skip: 1, times: 2 }).fail(REFUSED);
    expect(await sender(kafka, ['a', 'b', 'c', 'd']).result()).toEqual(['ok', REFUSED, REFUSED, 'ok']);
    expect(rule.hits).toBe(2);
    expect(rule.requests[0]).toMatchObject({ api: 'Produce', clientId: 'kafkajs', topicData: [{ name: 'orders' }] });
  });

  test('rules take turns, oldest first, and each counts its own skips', async ({ kafka }) => {
    kafka.onRequest('Produce').fail(REFUSED);
    kafka.onRequest('Produce').fail('MESSAGE_TOO_LARGE');
    kafka.onRequest('Produce', { skip: 3 }).fail(REFUSED);
    const outcomes = await sender(kafka, ['a', 'b', 'c', 'd']).result();
    expect(outcomes).toEqual([REFUSED, 'MESSAGE_TOO_LARGE', 'ok', REFUSED]);
  });

  test.for([
    ['topic', { topic: 'refunds' }],
    ['broker', { broker: 2 }],
    ['process', { process: 'desk' }],
    ['where', { where: (request) => request.topicData[0].name === 'refunds' }],
  ])('by %s', async ([, match], { kafka }) => {
    kafka.onRequest('Produce', { ...match, times: Infinity }).fail(REFUSED);
    expect(await sender(kafka, ['a']).result()).toEqual(['ok']);
    expect(await sender(kafka, ['a'], { topic: 'refunds', name: 'desk' }).result()).toEqual([REFUSED]);
  });

  test('by the handle of a process', async ({ kafka }) => {
    const [shop, desk] = [sender(kafka, ['a']), sender(kafka, ['b'], { name: 'desk' })];
    kafka.onRequest('Produce', { process: desk }).fail(REFUSED);
    expect([await shop.result(), await desk.result()]).toEqual([['ok'], [REFUSED]]);
  });

  test('by the response', async ({ kafka }) => {
    const where = (_, response) => response.responses[0].partitionResponses[0].baseOffset === 1;
    kafka.onResponse('Produce', { where }).fail(REFUSED);
    expect(await sender(kafka, ['a', 'b', 'c']).result()).toEqual(['ok', REFUSED, 'ok']);
  });

  test("'*' takes any API that has what the match names", async ({ kafka }) => {
    const rule = kafka.onRequest('*', { topic: 'orders', times: Infinity }).delay(1);
    await sender(kafka, ['a']).result();
    expect(rule.requests.map(({ api }) => api)).toEqual(['Metadata', 'Produce']);
  });

  test('a fault is in the history as it was written', async ({ kafka }) => {
    kafka.onResponse('Produce', { topic: 'orders' }).disconnect();
    await sender(kafka, ['a']).result();
    expect(kafka.history().filter(({ type }) => type === 'fault')).toMatchObject([
      { rule: "onResponse('Produce', { topic: 'orders' }).disconnect()", process: 'shop' },
    ]);
  });
});

describe('a test fails', () => {
  test('on a rule that never fired, and lists what came close', async () => {
    const kafka = await startKafka(options);
    kafka.onRequest('Produce', { topic: 'order' }).drop();
    kafka.onRequest('Produce', { skip: 5 }).drop();
    kafka.onResponse('EndTxn').crash();
    kafka.onPoint('charged').crash();
    kafka.onRequest('Fetch');
    kafka.onRequest('Heartbeat').drop().remove();
    await sender(kafka, ['a', 'b']).result();

    const { message } = await kafka.stop().catch((error) => error);
    expect(message).toContain("onRequest('Produce', { topic: 'order' }).drop() never fired");
    expect(message).toContain("Produce from shop to broker 1: its topic is 'orders', not 'order' (2 times)");
    expect(message).toContain('it matched, but skip is 5');
    expect(message).toMatch(/No EndTxn request was answered .* ApiVersions, Metadata, Produce\./);
    expect(message).toContain("No process reached crashPoint('charged')");
    expect(message).toContain("onRequest('Fetch') does nothing until it is given a verb");
    expect(message).not.toContain('Heartbeat');
  });

  test.for([
    ['throws', (request) => request.nothing.here, /could not judge Produce from shop to broker 1: Cannot read/],
    ['is async', async () => true, /returned a promise/],
  ])('on a where that %s', async ([, where, message]) => {
    const kafka = await startKafka(options);
    kafka.onRequest('Produce', { where }).drop();
    await expect(sender(kafka, ['a']).result()).rejects.toThrow(message);
    await expect(kafka.stop()).rejects.toThrow(message);
  });

  test('on a crash whose sender is no process', async () => {
    const kafka = await startKafka(options);
    kafka.onRequest('ApiVersions').crash();
    const socket = connect(Number(kafka.brokers[0].split(':')[1]), '127.0.0.1');
    socket.write(encodeRequest(createRequest('ApiVersions', {}, { clientId: 'outsider' })));
    await once(socket, 'data');
    socket.destroy();
    await expect(kafka.stop()).rejects.toThrow(/from client 'outsider' to broker 1, whose sender is no process/);
  });

  test('when reached() gives up, and says what came close', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce', { partition: 1 }).hold();
    sender(kafka, ['a']);
    await expect(rule.reached({ timeout: '1s' })).rejects.toThrow('its partition is 0, not 1');
    rule.remove();
  });
});

describe('holding and delaying', () => {
  test('a delay takes that long on the clock', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce').delay('10s');
    sender(kafka, ['a']);
    await rule.reached();
    const firedAt = kafka.history().find(({ type }) => type === 'fault').time;
    await kafka.clock.advance(firedAt + 9999 - kafka.clock.now());
    expect(await valuesOf(kafka.topic('orders'))).toEqual([]);
    await kafka.clock.advance(1);
    expect(await valuesOf(kafka.topic('orders'))).toEqual(['a']);
  });

  test.for(['release', 'remove'])('%s lets go, and nothing more is held', async (end, { kafka }) => {
    const rule = kafka.onRequest('Produce', { times: Infinity }).hold();
    const app = sender(kafka, ['a', 'b']);
    await rule.reached();
    await rule[end]();
    expect(await app.result()).toEqual(['ok', 'ok']);
    expect(rule.hits).toBe(1);
  });

  test('release ends a delay early, and only once', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce').delay('10s');
    sender(kafka, ['a']);
    await rule.reached();
    await rule.release();
    expect(await valuesOf(kafka.topic('orders'))).toEqual(['a']);
    await kafka.clock.advance('20s');
    expect(await valuesOf(kafka.topic('orders'))).toEqual(['a']);
  });

  test('a request that was held still meets the rules on responses', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce').hold();
    const app = sender(kafka, ['a']);
    await rule.reached();
    kafka.onResponse('Produce').disconnect();
    await rule.release();
    expect(await app.result()).toEqual(['lost']);
    expect(await valuesOf(kafka.topic('orders'))).toEqual(['a']);
  });

  test('a release that would do nothing is refused, and leaves the rule as it was', async ({ kafka }) => {
    const rule = kafka.onRequest('Produce').hold();
    await expect(rule.release()).rejects.toThrow('holds nothing yet');
    const app = sender(kafka, ['a']);
    await rule.reached();
    await expect(rule.release({ fail: 'NONE' })).rejects.toThrow('NONE means success');
    await expect(rule.release('MESSAGE_TOO_LARGE')).rejects.toThrow('expected nothing or { fail');
    await rule.release({ fail: 'MESSAGE_TOO_LARGE' });
    expect(await app.result()).toEqual(['MESSAGE_TOO_LARGE']);
    await expect(rule.release({ fail: 'MESSAGE_TOO_LARGE' })).rejects.toThrow('nothing to fail');
  });
});

describe('a crash of another victim', () => {
  test('at a response takes the broker down after it applied the request', async ({ kafka }) => {
    kafka.onResponse('Produce').crash(kafka.broker(1));
    expect(await sender(kafka, ['a']).result()).toEqual(['lost']);
    await kafka.broker(1).restart();
    await expect(kafka.topic('orders')).toHaveRecords([{ value: 'a' }]);
  });

  test.for([
    ['onRequest', ['lost'], []],
    ['onResponse', ['ok'], ['a']],
  ])('under %s, of a bystander', async ([on, outcomes, written], { kafka }) => {
    const bystander = kafka.run(() => void setInterval(() => {}, 1000));
    kafka[on]('Produce').crash(bystander);
    expect(await sender(kafka, ['a']).result()).toEqual(outcomes);
    expect(await bystander.exited()).toBeNull();
    expect(await valuesOf(kafka.topic('orders'))).toEqual(written);
  });
});
