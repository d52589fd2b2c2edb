import { AsyncLocalStorage } from 'node:async_hooks';
import { pbkdf2, pbkdf2Sync } from 'node:crypto';
import { once } from 'node:events';
import { readFile as readFileWithCallback } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { setInterval as intervals, setTimeout as promisedTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startKafka } from '../../src/index.js';
import { cluster, sleep } from './support/cluster.js';

const START = Date.UTC(2030, 0, 1);
const captured = { setTimeout, clearTimeout, setInterval, clearInterval };

/** How much cluster time a task takes inside a process. */
async function timed(task) {
  const kafka = await cluster({ now: START });
  kafka.run(() => void setInterval(() => {}, 7));
  await kafka.run(task).result();
  return kafka.clock.now() - START;
}

describe('the clock of a process', () => {
  test('shows in Date, performance.now and hrtime', async () => {
    const kafka = await cluster({ now: START });
    const app = kafka.run(async () => {
      const [ms, pair, nanoseconds] = [performance.now(), process.hrtime(), process.hrtime.bigint()];
      await sleep(1500);
      class Moment extends Date {}
      return {
        dates: [Date.now(), +new Date().toISOString().slice(0, 4), new Moment().getTime(), new Date(5).getTime()],
        elapsed: [performance.now() - ms, process.hrtime(pair), process.hrtime.bigint() - nanoseconds],
        date: new Date(),
      };
    });
    expect(await app.result()).toEqual({
      dates: [START + 1500, 2030, START + 1500, 5],
      elapsed: [1500, [1, 5e8], 1_500_000_000n],
      date: expect.any(Date),
    });
    expect(Date.now()).toBeLessThan(START);
  });

  test.for([
    ['setTimeout', () => sleep(60_000)],
    ['a captured setTimeout', () => new Promise((resolve) => captured.setTimeout(resolve, 60_000))],
    ['a promisified setTimeout', () => promisify(setTimeout)(60_000)],
    ['timers/promises', () => promisedTimeout(60_000)],
    [
      'an async interval',
      () =>
        intervals(30_000)
          .next()
          .then(() => promisedTimeout(30_000)),
    ],
    ['AbortSignal.timeout', () => Promise.race([once(AbortSignal.timeout(60_000), 'abort'), sleep(90_000)])],
  ])('times %s', async ([, task]) => {
    expect(await timed(task)).toBe(60_000);
  });

  test.for([
    ['set and cleared with the globals', () => clearTimeout(setTimeout(JSON.parse, 5))],
    ['cleared by its number', () => clearTimeout(Number(setTimeout(JSON.parse, 5)))],
    ['cleared by a captured function', () => captured.clearInterval(setInterval(JSON.parse, 5))],
    ['set by a captured function', () => clearTimeout(captured.setTimeout(JSON.parse, 5))],
  ])('never fires a timer that was %s', async ([, app]) => {
    expect(await (await cluster()).run(app).exited()).toBe(0);
  });

  test.for([
    ['global', (fire) => setTimeout(fire, 100)],
    ['captured', (fire) => captured.setTimeout(fire, 100)],
  ])('refreshes a %s timer, before and after it has fired', async ([, set]) => {
    const times = [];
    await timed(async () => {
      const timer = set(() => times.push(Date.now() - START));
      for (const ms of [50, 200]) await sleep(ms).then(() => timer.refresh());
      await sleep(200);
    });
    expect(times).toEqual([150, 350]);
  });

  test("keeps the app's own async context", async () => {
    const storage = new AsyncLocalStorage();
    const kafka = await cluster();
    const app = kafka.run(() =>
      storage.run('mine', () => new Promise((done) => setTimeout(() => done(storage.getStore()), 5))),
    );
    expect(await app.result()).toBe('mine');
  });

  test('lets a timer that keeps setting itself for the past ride along with other events', async () => {
    let calls = 0;
    let flag = false;
    let sawFlagAt;
    await timed(async () => {
      const check = () => {
        calls++;
        if (flag) sawFlagAt = Date.now() - START;
        else setTimeout(check, -1e12);
      };
      check();
      await sleep(30_500);
      flag = true;
      await sleep(5);
    });
    expect(sawFlagAt).toBe(30_501);
    expect(calls).toBe(33);
  });

  test.for([
    ['sets a variable', (state) => (state.isDone = true), (kafka, state) => kafka.until(() => state.isDone === true)],
    ['resolves a promise', (state) => state.resolve(), (kafka, state) => kafka.wait(state.promise)],
    ['clears its last timer', (state) => clearInterval(state.timer), (_kafka, _state, app) => app.exited()],
    ['exits', () => process.exit(0), (_kafka, _state, app) => app.exited()],
  ])('stops among idle timers at the very one that %s', async ([, act, wait]) => {
    const kafka = await cluster({ now: START });
    const state = { ticks: 0 };
    state.promise = new Promise((resolve) => (state.resolve = resolve));
    kafka.run(() => void setInterval(() => {}, 7));
    const app = kafka.run(() => {
      state.timer = setInterval(() => ++state.ticks === 50 && act(state), 10);
    });
    await wait(kafka, state, app);
    expect(kafka.clock.now() - START).toBe(500);
  });

  test('lets a timer fire every millisecond for as long as a wait lasts', async () => {
    const kafka = await cluster({ now: START });
    kafka.run(() => void setInterval(() => {}, 1));
    expect(await kafka.run(() => sleep(120_000).then(() => Date.now() - START)).result()).toBe(120_000);
  });

  test('stops a runaway loop, and names it', async () => {
    const kafka = await cluster();
    kafka.run(
      async function spin() {
        for (;;) await sleep(0);
      },
      { name: 'spinner' },
    );
    await expect(kafka.clock.advance('1h')).rejects.toThrow(/spinner has fired a timer every millisecond[\s\S]*spin /);
  });
});

describe('real work', () => {
  test.for([
    ['gzip', () => promisify(gzip)(Buffer.alloc(1 << 22))],
    ['pbkdf2', () => promisify(pbkdf2)('secret', 'salt', 20_000, 32, 'sha256')],
    ['synchronous crypto', () => pbkdf2Sync('secret', 'salt', 10, 32, 'sha256')],
    ['a file read', () => readFile(__filename)],
    ['a file read with a callback', () => promisify(readFileWithCallback)(__filename)],
    ['immediates', () => new Promise((resolve) => setImmediate(() => setImmediate(resolve)))],
  ])('holds time for %s', async ([, work]) => {
    const task = async () => {
      const keepAlive = setInterval(() => {}, 1000);
      await work();
      await sleep(10);
      clearInterval(keepAlive);
    };
    expect(await timed(task)).toBe(10);
  });

  test('holds time for an import', async () => {
    expect(await timed(() => import('fast-check'))).toBe(0);
  });

  test('that spins on immediates still lets timers fire', async () => {
    const spin = async () => {
      let isDone = false;
      setTimeout(() => (isDone = true), 20);
      while (!isDone) await new Promise(setImmediate);
    };
    expect(await timed(spin)).toBeGreaterThanOrEqual(20);
  });
});

describe('Math.random', () => {
  const draw = async (seed) => (await cluster({ seed })).run(() => [Math.random(), Math.random()]).result();

  test('follows the seed', async () => {
    expect(await draw(1)).toEqual(await draw(1));
    expect(await draw(1)).not.toEqual(await draw(2));
  });
});

describe('the patches', () => {
  const snapshot = () => [
    ...['setTimeout', 'Date', 'performance'].map((key) => Object.getOwnPropertyDescriptor(globalThis, key)),
    ...['env', 'on', 'exit', 'hrtime'].map((key) => Object.getOwnPropertyDescriptor(process, key)),
    Object.getOwnPropertyDescriptor(Math, 'random'),
    Object.getOwnPropertyDescriptors(Socket.prototype),
  ];

  test('come with the first process, and go with the last cluster', async () => {
    const before = snapshot();
    const [first, second] = [await startKafka(), await startKafka({ now: START })];
    expect(snapshot()).toEqual(before);
    await first.run(() => {}).result();
    const app = second.run(() => sleep(1000).then(() => Date.now()));
    await first.stop();
    expect(await app.result()).toBe(START + 1000);
    await second.stop();
    expect(snapshot()).toEqual(before);
  });

  test('survive fake timers that come and go meanwhile', async () => {
    onTestFinished(() => void vi.useRealTimers());
    const kafka = await cluster({ now: START });
    const sleeper = () => kafka.run(() => sleep(1000).then(() => Date.now() - START)).result();
    expect(await sleeper()).toBe(1000);
    vi.useFakeTimers({ now: 0 });
    expect([await sleeper(), Date.now(), vi.getTimerCount()]).toEqual([2000, 0, 0]);
    vi.useRealTimers();
    expect(await sleeper()).toBe(3000);
    expect(setTimeout).toBe(captured.setTimeout);
  });

  test('leave fake timers in place that outlast the cluster', async () => {
    onTestFinished(() => void vi.useRealTimers());
    const kafka = await startKafka();
    await kafka.run(() => {}).result();
    vi.useFakeTimers({ now: 0 });
    await kafka.stop();
    expect(Date.now()).toBe(0);
    vi.useRealTimers();
    expect(setTimeout).toBe(captured.setTimeout);
  });

  test('add no listener for unhandled rejections', async () => {
    const before = process.listenerCount('unhandledRejection');
    await (await cluster()).run(() => {}).result();
    expect(process.listenerCount('unhandledRejection')).toBe(before);
  });
});
