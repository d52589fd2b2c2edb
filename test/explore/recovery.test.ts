import { Kafka } from 'kafkajs';
import { beforeEach, describe, expect, test } from 'vitest';
import { crashPoint, explore } from '../../src/index.js';
import { kafkajs, never, sleep } from '../api/support/cluster.js';
import { billing, copying, failureOf, replaying, service, TOPICS, warnings } from './support/scenarios.js';

beforeEach(() => void warnings());

describe('the supervisor', () => {
  // kafkajs gives up for good when its only broker does not name the coordinator, and the process then exits with 0.
  const silent = async (kafka) => {
    kafka.run(async ({ brokers }) => {
      const consumer = kafkajs(brokers).consumer({ groupId: 'billing' });
      await consumer.subscribe({ topics: ['orders'] });
      await consumer.run({ eachMessage() {} });
    });
    await kafka.group('billing').ready();
  };
  const LOST = 'lost-response,app,after,FindCoordinator,1';

  test('starts a service again that has exited with 0', async () => {
    expect(await explore(silent, replaying(LOST))).toMatchObject({ runs: 1, failures: [] });
  });

  test('leaves it alone under a token of format 1, as when that was made', async () => {
    const { message } = await failureOf(explore(silent, { topics: TOPICS, replay: `kd1:abc123:0::${LOST}` }));
    expect(message).toMatch(/Now:\s+app exited/);
  });

  test('leaves a job that has finished, and a service that the test has stopped', async () => {
    const report = await explore(
      async (kafka) => {
        let finished = 0;
        const app = kafka.run(() => void setInterval(() => {}, 1000), { name: 'service' });
        await kafka.run(() => crashPoint('step').then(() => finished++)).exited();
        await app.stop();
        await kafka.clock.advance('5m');
        expect([finished, await app.exited()]).toEqual([1, null]);
      },
      { faults: ['crash', 'pause'] },
    );
    expect(report).toMatchObject({ runs: 4, exhaustive: true });
  });

  test('has the patience for a lock of four minutes that a dead start has left', async () => {
    const scenario = async (kafka) => {
      let lockedUntil = 0;
      const app = async () => {
        if (Date.now() < lockedUntil) throw new Error('locked');
        lockedUntil = Date.now() + 240_000;
        await crashPoint('locked');
      };
      expect(await kafka.run(app).exited()).toBe(0);
    };
    expect(await explore(scenario, { faults: ['crash'] })).toMatchObject({ exhaustive: true });
  });
});

describe('after the records have got through', () => {
  /** `misbehave` is given each start but the first. */
  const onRestart = (misbehave) => (kafka) => {
    let starts = 0;
    const setUp = (parts) => (starts++ > 0 && misbehave(parts)) || copying(parts);
    return billing(service(setUp))(kafka);
  };
  const AFTER_SEND = replaying('crash,billing,before,OffsetCommit,1');
  const AFTER_COMMIT = replaying('crash,billing,after,OffsetCommit,1');
  const later = (task) => void setTimeout(task, 40_000);

  test.for([
    [
      'dies after each start',
      AFTER_COMMIT,
      () => later(() => expect.fail('stale lock')),
      /^billing keeps crashing[\s\S]*stale lock/,
    ],
    [
      'leaves its group',
      AFTER_COMMIT,
      ({ consumer }) => later(() => consumer.stop()),
      /^billing stalls .*is not in the group "billing"/,
    ],
    [
      'pauses for good',
      AFTER_COMMIT,
      ({ consumer }) => later(() => consumer.pause([{ topic: 'orders' }])),
      /^billing stalls .*does not fetch orders-0/,
    ],
    [
      'fails on one record for ever',
      AFTER_SEND,
      () => () => Promise.reject(new Error('seen')),
      /^billing stalls .*not got past offset 0/,
    ],
    ['hangs on a record', AFTER_SEND, () => never, /^billing stalls .*\n.*Give each call a timeout/],
  ])('an app that %s fails the run', async ([, options, misbehave, message]) => {
    expect((await failureOf(explore(onRestart(misbehave), options))).message).toMatch(message);
  });

  test('an app that pauses for a quarter of an hour passes', async () => {
    const pausing = ({ consumer }) =>
      later(async () => {
        consumer.pause([{ topic: 'orders' }]);
        await sleep(900_000);
        consumer.resume([{ topic: 'orders' }]);
      });
    expect(await explore(onRestart(pausing), AFTER_COMMIT)).toMatchObject({ failures: [] });
  });

  test('a second instance that never gets into the group fails it, and the library is named', async () => {
    const scenario = async (kafka) => {
      kafka.run(service(copying, { exitsOnCrash: false }), { name: 'spare' });
      await billing(service(copying))(kafka);
    };
    const { message } = await failureOf(explore(scenario, replaying('lost-response,spare,after,FindCoordinator,1')));
    expect(message).toMatch(/^spare stalls for good .*\n.*The stall is in the client library.*CRASH/);
  });

  test('a consumer that stops without any fault too is not blamed, and a token says so', async () => {
    const once = ({ send, consumer }) => {
      setTimeout(() => consumer.stop(), 50_000);
      return (message) => send(message);
    };
    await explore(billing(service(once)), { topics: TOPICS, only: { kind: 'crash', operation: 'OffsetCommit' } });
    const exactly = billing(service(once), { matcher: 'toBeDeliveredExactlyOnce' });
    const { report } = await failureOf(explore(exactly, { topics: TOPICS }));
    expect(report.failures[0].replay).toMatch(/:crash,billing,before,OffsetCommit,1:billing,billing$/);
  });
});

describe('a commit that a crashed broker never got', () => {
  const hasNoLag = (setUp) => async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    kafka.run(service(setUp), { name: 'billing' });
    await expect(kafka.group('billing')).toHaveNoLag();
  };
  const options = { topics: TOPICS, faults: ['broker-crash'], only: { operation: ['Produce', 'OffsetCommit'] } };

  // The seed decides whether kafkajs's retries outlast the crash.
  test.for([0, 1, 2, 3, 4])('is no lag, where the client has gone on from it (seed %i)', async (seed) => {
    expect(await explore(hasNoLag(copying), { ...options, seed })).toMatchObject({ findings: [] });
  });

  test('excuses no consumer that is stuck before its commit', async () => {
    const hanging =
      ({ send }) =>
      (message) =>
        send(message).catch(() => new Promise(() => {}));
    await expect(explore(hasNoLag(hanging), { ...options, faults: ['outage'] })).rejects.toThrow('stalls for good');
  });
});

describe('a consumer that subscribes to nothing', () => {
  const withReplies =
    (subscribe = () => {}) =>
    async (context) => {
      const client = new Kafka({ brokers: context.brokers, clientId: 'emitter', logLevel: 0 });
      const replies = client.consumer({ groupId: 'replies', retry: { restartOnFailure: async () => false } });
      await replies.connect();
      await subscribe(replies);
      await replies.run({ eachMessage() {} });
      await service(copying)(context);
    };
  const AT_LOOKUP = { topics: TOPICS, only: { kind: 'lost-response', operation: 'FindCoordinator for replies' } };
  const AT_JOIN = { topics: TOPICS, only: { kind: 'broker-silence', operation: 'SyncGroup for replies' } };

  test.for([AT_LOOKUP, AT_JOIN])('is not missed after a fault at its $only.operation', async (options) => {
    expect(await explore(billing(withReplies()), options)).toMatchObject({ failures: [] });
  });

  test('is missed once it has a topic', async () => {
    const app = withReplies((replies) => replies.subscribe({ topic: 'invoices' }));
    await expect(explore(billing(app), AT_JOIN)).rejects.toThrow('the group "replies"');
  });

  test('excuses no app whose start waits for it for good', async () => {
    const app = async (context) => {
      const replies = kafkajs(context.brokers).consumer({
        groupId: 'replies',
        retry: { restartOnFailure: async () => false },
      });
      const joined = new Promise((resolve) => replies.on(replies.events.GROUP_JOIN, resolve));
      setInterval(() => {}, 60_000);
      await replies.run({ eachMessage() {} });
      await joined;
      await service(copying)(context);
    };
    const billsNothing = async (kafka) => {
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      kafka.run(app, { name: 'billing' });
      await expect(kafka.topic('invoices')).not.toHaveRecords([{ key: 'b' }]);
    };
    await expect(explore(billsNothing, AT_JOIN)).rejects.toThrow('never began to read "orders"');
  });
});
