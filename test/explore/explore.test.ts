import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { crashPoint, ExplorationError, explore as exploreAll } from '../../src/index.js';
import { copier, kafkajs, keysOf, sleep } from '../api/support/cluster.js';
import { failureOf, TOPICS } from './support/scenarios.js';

const explore = (scenario, options) => exploreAll(scenario, { faults: ['crash'], ...options });

const delivering = (app, matcher) => async (kafka) => {
  await kafka.topic('orders').append([{ key: 'a', value: 1 }]);
  kafka.run(app, { name: 'billing' });
  await expect(kafka.topic('orders'))[matcher](kafka.topic('invoices'));
};
const exactlyOnce = delivering(copier(), 'toBeDeliveredExactlyOnce');
const atLeastOnce = delivering(copier(), 'toBeDeliveredAtLeastOnce');

/** Passes the same crash point three times, and fails once it has been started `starts` times. */
const fragile = (starts) => async (kafka) => {
  let count = 0;
  const app = async () => {
    count++;
    for (let step = 0; step < 3; step++) await crashPoint('step');
  };
  await kafka.run(app).result();
  expect(count).toBeLessThan(starts);
};

describe('a failure', () => {
  test("is told in the user's terms, with the timeline and the line that replays it", async () => {
    const error = await failureOf(explore(exactlyOnce, { topics: TOPICS }));
    expect(error).toBeInstanceOf(ExplorationError);
    const [failure] = error.report.failures;
    expect(failure.faults).toEqual(['billing crashed after Produce to invoices, before OffsetCommit for billing']);
    expect(failure.replay).toMatch(/^kd2:[\da-f]{18}:0:\d+:crash,billing,before,OffsetCommit,1$/);
    expect(error.message).toContain(`The scenario fails when ${failure.faults[0]}.`);
    expect(error.message).toMatch(/Timeline:[\s\S]*Produce invoices\[0\] key=a -> offset 1/);
    expect(error.message).toContain(`KAFKA_DOUBLE_REPLAY=${failure.replay}`);
    expect(error.report).toMatchObject({ exhaustive: false, deterministic: true });
  });

  test('replays alone, event for event', async () => {
    const { report } = await failureOf(explore(exactlyOnce, { topics: TOPICS, seed: 5 }));
    const again = await failureOf(explore(exactlyOnce, { topics: TOPICS, replay: report.failures[0].replay }));
    expect(again.report.runs).toBe(1);
    expect(again.report.failures).toMatchObject([
      { replay: report.failures[0].replay, timeline: report.failures[0].timeline },
    ]);
  });

  test('replays from the environment, for its own exploration only', async () => {
    const { report } = await failureOf(explore(fragile(2)));
    vi.stubEnv('KAFKA_DOUBLE_REPLAY', report.failures[0].replay);
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => void [vi.unstubAllEnvs(), warn.mockRestore()]);
    expect((await failureOf(explore(fragile(2)))).report.runs).toBe(1);
    const other = await explore(async (kafka) => kafka.run(() => crashPoint('other')).result());
    expect(other).toMatchObject({ runs: 3, exhaustive: true });
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('runs in full'));
  });

  test('whose token no longer fits the app is an error', async () => {
    await expect(explore(fragile(9), { replay: 'kd1:abc123:0::crash,app,at,step,4' })).rejects.toThrow(
      "no longer fits the app: the run never came to its crash at crashPoint('step') number 4 of app",
    );
  });

  test('whose token names an answer that the scenario does not outlast is an error', async () => {
    const scenario = async (kafka) => {
      const program = `const producer = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS] }).producer();
        producer.connect().then(() => producer.send({ topic: 'orders', messages: [{ value: '' }] }));`;
      const produce = kafka.onResponse('Produce').hold();
      kafka.spawn(process.execPath, ['-e', program], { name: 'app' });
      await produce.reached({ realTimeout: '60s' });
      // A process in real time is given a moment to act on an answer, and the scenario ends before that.
      produce.release().catch(() => {});
    };
    const replay = 'kd1:abc123:0::crash,app,answered,Produce,1';
    await expect(explore(scenario, { topics: TOPICS, replay })).rejects.toThrow('no longer fits the app');
  });

  test('is told by a request that matters, where a lookup beside it fails too', async () => {
    const scenario = async (kafka) => {
      let starts = 0;
      kafka.run((context) => ++starts && copier()(context));
      await kafka.group('billing').ready();
      expect(starts).toBe(1);
    };
    const { report } = await failureOf(explore(scenario, { topics: TOPICS }));
    expect(report.failures[0].faults).toEqual(['app crashed before JoinGroup for billing']);
  });

  test('with no fault at all is said to be one', async () => {
    expect((await failureOf(explore(fragile(1)))).message).toContain('The scenario fails with no fault at all');
  });

  test('is found where only an answer that has arrived leads to it', async () => {
    const scenario = async (kafka) => {
      const [claimed, done] = [new Set(), []];
      const claimThenWork = async (key) => {
        if (claimed.has(key)) return;
        claimed.add(key);
        await sleep(50);
        done.push(key);
      };
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      kafka.run(copier(claimThenWork), { name: 'billing' });
      await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(() => done);
    };
    const { report } = await failureOf(explore(scenario, { topics: TOPICS, all: true }));
    expect(report.failures.flatMap(({ faults }) => faults)).toEqual([
      'billing crashed just after the answer to Produce to invoices',
    ]);
  });

  test('of a spy that was not reset says so, where its old calls could hide a loss', async () => {
    const done = vi.fn();
    const scenario = async (kafka) => {
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      kafka.run(copier(done));
      await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(done);
    };
    const { message } = await failureOf(explore(scenario, { topics: TOPICS }));
    expect(message).toMatch(
      /passed once, and failed when it was repeated[\s\S]*still holds calls from an earlier cluster/,
    );
  });

  test('is found at each phase that differs, with `all`', async () => {
    const { report } = await failureOf(explore(exactlyOnce, { topics: TOPICS, all: true }));
    expect(report.exhaustive).toBe(true);
    expect(report.failures.map(({ replay }) => replay.split(':').at(-1))).toEqual([
      'crash,billing,before,OffsetCommit,1',
      'crash,billing,after,Produce,1',
    ]);
  });

  test.for([
    ['pause', /^billing was paused for longer than its session /],
    ['lost-response', /^the answer to billing's Produce to invoices was lost$/],
    ['error', /^billing's \w+ .* (refused with|answered) [A-Z_]+$/],
    ['broker-crash', /^the broker crashed /],
  ])('is found with the fault %s', async ([kind, sentence]) => {
    const { report } = await failureOf(explore(exactlyOnce, { topics: TOPICS, faults: [kind] }));
    expect(report.failures[0].faults).toEqual([expect.stringMatching(sentence)]);
  });

  test('is found with the fault rebalance', async () => {
    const scenario = async (kafka) => {
      let rebalances = 0;
      kafka.run(async (context) => {
        const { consumer } = await copier()(context);
        consumer.on(consumer.events.REBALANCING, () => rebalances++);
      });
      await kafka.topic('orders').append({ value: 1 });
      await kafka.settle();
      expect(rebalances).toBe(0);
    };
    const { report } = await failureOf(explore(scenario, { topics: TOPICS, faults: ['rebalance'] }));
    expect(report.failures[0].faults).toEqual([expect.stringMatching(/^app was caught in a rebalance /)]);
  });
});

describe('depth', () => {
  test('finds what takes two faults, and only there', async () => {
    expect(await explore(fragile(3))).toEqual({
      runs: 5,
      exhaustive: true,
      deterministic: true,
      caveats: [],
      failures: [],
      findings: [],
    });
    const { report } = await failureOf(explore(fragile(3), { depth: 3 }));
    expect(report.failures[0].faults).toEqual(Array(2).fill("app crashed at crashPoint('step')"));
  });

  test('shrinks a sampled failure to the faults that matter', async () => {
    const scenario = async (kafka) => {
      let starts = 0;
      for (let step = 0; step < 20; step++) await kafka.run(() => crashPoint('step')).result();
      await kafka.run(() => ++starts && crashPoint('weak'), { name: 'weak' }).result();
      expect(starts).toBe(1);
    };
    const reports = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((seed) =>
        explore(scenario, { depth: 2, maxRuns: 12, seed }).catch((error) => error.report),
      ),
    );
    const failed = reports.filter(({ failures }) => failures.length > 0);
    expect(failed.map(({ failures }) => failures[0].faults)).toEqual(
      failed.map(() => ["weak crashed at crashPoint('weak')"]),
    );
    // One of them got as far as pairs before it failed.
    expect(failed.some(({ caveats }) => caveats.join().includes('with 2 faults'))).toBe(true);
  });
});

describe('a sound app', () => {
  test('passes every fault at every point', async () => {
    const report = await exploreAll(atLeastOnce, { topics: TOPICS });
    expect(report).toMatchObject({ exhaustive: true, deterministic: true, failures: [] });
    expect(report.runs).toBeGreaterThan(80);
  });

  test('is restarted after a crash, where it is a child that takes a moment to die', async () => {
    const program = `const producer = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS] }).producer();
      producer.connect().then(() => producer.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] }));`;
    const scenario = async (kafka) => {
      kafka.spawn(process.execPath, ['-e', program], { name: 'app' });
      await expect(kafka.topic('orders')).toHaveRecords([{ key: 'a' }], { realTimeout: '60s' });
    };
    const replay = 'kd1:abc123:0::crash,app,before,Produce,1';
    expect(await explore(scenario, { topics: TOPICS, replay })).toMatchObject({ runs: 1, failures: [] });
  });

  test('is restarted when it throws under a fault', async () => {
    const sender = async ({ brokers }) => {
      const producer = kafkajs(brokers, { retry: { retries: 0 } }).producer({ retry: { retries: 0 } });
      await producer.connect();
      await producer.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] });
      await producer.disconnect();
    };
    let restarts = 0;
    const scenario = async (kafka) => {
      expect(await kafka.run(sender).exited()).toBe(0);
      expect(await keysOf(kafka.topic('orders'))).toContain('a');
      restarts += kafka.history().filter(({ change }) => change === 'threw').length;
    };
    await explore(scenario, { topics: TOPICS, faults: ['lost-response'] });
    expect(restarts).toBeGreaterThan(0);
  });
});

describe('the report', () => {
  test('says when runs were sampled, and the seed picks them', async () => {
    const sampled = async (seed) => {
      const stops = [];
      const scenario = async (kafka) => {
        await Promise.all(Array.from({ length: 30 }, () => kafka.run(() => crashPoint('step')).result()));
        stops.push(kafka.history().find(({ type }) => type === 'fault')?.process);
      };
      return { report: await explore(scenario, { maxRuns: 7, seed }), stops };
    };
    const { report, stops } = await sampled(1);
    expect(report).toMatchObject({
      runs: 7,
      exhaustive: false,
      caveats: [expect.stringContaining('Of 30 runs with 1 fault, 5')],
    });
    expect((await sampled(1)).stops).toEqual(stops);
    expect((await sampled(2)).stops).not.toEqual(stops);
  });

  test('counts no heartbeat and no empty fetch as a point', async () => {
    const idling = (duration) => async (kafka) => {
      kafka.run(copier());
      await kafka.clock.advance(duration);
    };
    const [brief, long] = [
      await explore(idling('2s'), { topics: TOPICS }),
      await explore(idling('20s'), { topics: TOPICS }),
    ];
    expect(long.runs).toBe(brief.runs);
  });
});

describe('explore refuses', () => {
  test('a scenario with no point', async () => {
    await expect(explore((kafka) => kafka.run(() => sleep(5)).result())).rejects.toThrow('no point to explore');
    await expect(explore(fragile(9), { faults: ['lost-response'] })).rejects.toThrow('no point where lost-response');
  });

  test.for([
    [{ faults: ['fire'] }, /"faults".*'broker-crash'/],
    [{ faults: [] }, /"faults".*a list/],
    [{ depth: 0 }, /"depth".*from 1 up/],
    [{ maxRuns: 2 }, /"maxRuns".*from 3 up/],
    [{ maxruns: 9 }, /options\.maxruns/],
    [{ brokers: 0 }, /"brokers"/],
  ])('the options %j', async ([options, message]) => {
    await expect(explore(fragile(9), options)).rejects.toThrow(message);
  });

  test("to go on after a runner's timeout, to which it adds what was happening", async () => {
    const [controller, timeout] = [new AbortController(), new Error('Test timed out in 5000ms.')];
    const scenario = async (kafka) => {
      await kafka.run(() => void setInterval(() => {}, 1000), { name: 'billing' }).result();
      controller.abort(timeout);
    };
    await expect(explore(scenario, { signal: controller.signal })).rejects.toBe(timeout);
    expect(timeout.message).toMatch(/needs a longer timeout[\s\S]*billing is running/);
  });

  test('to go on once its signal has aborted', async () => {
    const controller = new AbortController();
    const scenario = async (kafka) => {
      const waiting = kafka.run(() => sleep(60_000)).result();
      controller.abort(new Error('enough'));
      await waiting;
    };
    await expect(explore(scenario, { signal: controller.signal })).rejects.toThrow(/^enough$/);
  });
});
