import { execFile, execFileSync, execSync } from 'node:child_process';
import { once } from 'node:events';
import fs, { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, rename } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import defaultImport, * as namespace from 'node:process';
import { argv, cwd, env, exit, hrtime, uptime } from 'node:process';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import sinon from 'sinon';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cluster, kafkajs, keysOf, never, sleep } from '../../api/support/cluster.js';

const captured = { exit: process.exit, env: process.env, kill: process.kill };
const resultOf = async (app, options) => (await cluster()).run(app, options).result();

test("the named exports stay everyone's when an app has Node read them again", async () => {
  const app = () => {
    syncBuiltinESMExports();
    return process.env.OWN;
  };
  expect(await resultOf(app, { env: { OWN: 'yes' } })).toBe('yes');
  expect(namespace.env.OWN).toBeUndefined();
});

describe('exit', () => {
  test.for([
    ['the global', () => process.exit(3)],
    ['a default import', () => defaultImport.exit(3)],
    ['a named import', () => exit(3)],
    ['a namespace', () => namespace.exit(3)],
    ['an early capture', () => captured.exit('3')],
    ['exitCode', () => void Object.assign(process, { exitCode: 3 })],
    ['exitCode and no argument', () => Object.assign(process, { exitCode: 3 }).exit()],
    ["an 'exit' listener", () => void process.on('exit', () => Object.assign(process, { exitCode: 3 }))],
    ["an 'exit' listener that exits", () => void process.on('exit', () => process.exit(3))],
  ])('through %s gives the code to the app alone', async ([, app]) => {
    expect([await (await cluster()).run(app).exited(), process.exitCode]).toEqual([3, undefined]);
  });

  test('codes of two apps and of the test stay apart', async () => {
    onTestFinished(() => void Object.assign(process, { exitCode: undefined }));
    const kafka = await cluster();
    process.exitCode = 9;
    const apps = [1, 2, undefined].map((code) =>
      kafka.run(async () => {
        if (code) process.exitCode = code;
        await sleep(10);
      }),
    );
    expect([await Promise.all(apps.map((app) => app.exited())), process.exitCode]).toEqual([[1, 2, 0], 9]);
  });

  test('by abort, or by a signal to itself, spares the runner', async () => {
    const kafka = await cluster();
    expect(await kafka.run(() => process.abort()).exited()).toBe(134);
    expect(await kafka.run(() => captured.kill(process.pid, 15) && sleep(10)).exited()).toBeNull();
  });

  test.for([
    ['a microtask', () => queueMicrotask(() => JSON.parse('boom'))],
    ['an immediate', () => void setImmediate(() => JSON.parse('boom'))],
    ['a file callback', () => fs.stat('.', () => JSON.parse('boom'))],
    ['a rejection', () => void Promise.reject(new Error('boom'))],
  ])('by an error in %s is with 1', async ([, fail]) => {
    const app = (await cluster()).run(() =>
      sleep(1)
        .then(fail)
        .then(() => sleep(10)),
    );
    expect(await app.exited()).toBe(1);
  });
});

describe("'beforeExit'", () => {
  test('lets an app flush what it has buffered', async () => {
    const kafka = await cluster({ topics: { audit: {} } });
    const flush = async (brokers) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      await producer.send({ topic: 'audit', messages: [{ key: 'done', value: '' }] });
      await producer.disconnect();
    };
    await kafka.run(({ brokers }) => void process.once('beforeExit', () => flush(brokers))).exited();
    expect(await keysOf(kafka.topic('audit'))).toEqual(['done']);
  });

  test.for([
    ['a timer', () => sleep(5), 3],
    ['an immediate', () => setImmediate(() => {}), 3],
    ['a file read', () => readFile(__filename), 3],
    ['only promises and ticks', () => new Promise((done) => process.nextTick(done)), 1],
    ['a timer that keeps nothing alive', () => setTimeout(() => {}, 5).unref(), 1],
  ])('after %s is emitted as often as in Node', async ([, work, times]) => {
    let count = 0;
    await (await cluster()).run(() => void process.on('beforeExit', () => ++count < 3 && work())).exited();
    expect(count).toBe(times);
  });
});

test('listeners of every event are its own', async () => {
  const seen = await resultOf(() => {
    const heard = [];
    process.on('SIGHUP', function (signal) {
      heard.push(signal, this === process);
    });
    process.once('message', () => {});
    return [process.emit('SIGHUP', 'SIGHUP'), heard, process.listenerCount('SIGHUP'), process.eventNames()];
  });
  expect(seen).toEqual([true, ['SIGHUP', true], 1, ['SIGHUP', 'message']]);
  expect(process.listenerCount('SIGHUP')).toBe(0);
});

describe('env', () => {
  const options = { env: { REGION: 'north' } };

  test('is its own however it is reached, and holds strings', async () => {
    const seen = await resultOf(() => {
      env.PORT = 80;
      return [env.REGION, captured.env.REGION, process.env.PORT, structuredClone(process.env).PORT];
    }, options);
    expect(seen).toEqual(['north', 'north', '80', '80']);
    expect([env.PORT, process.env.PORT, structuredClone(process.env).PATH]).toEqual([undefined, undefined, env.PATH]);
  });

  test('goes to children and workers', async () => {
    const kafka = await cluster({ clock: 'real' });
    const app = kafka.run(
      async () => {
        const code = "require('worker_threads').parentPort.postMessage(process.env.REGION)";
        const [fromWorker] = await once(new Worker(code, { eval: true }), 'message');
        const { stdout } = await promisify(execFile)('sh', ['-c', 'echo $REGION; pwd']);
        return [fromWorker, stdout, execSync('echo $REGION').toString()];
      },
      { ...options, cwd: '/' },
    );
    expect(await app.result({ realTimeout: '1m' })).toEqual(['north', 'north\n/\n', 'north\n']);
  });
});

function scratchDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'kafka-double-')));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe('the working directory', () => {
  test('is where relative paths start', async () => {
    const directory = scratchDirectory();
    writeFileSync(join(directory, '.env'), 'REGION=south\nZONE=b');
    const seen = await resultOf(
      async () => {
        process.loadEnvFile();
        mkdirSync('inner');
        writeFileSync('a', 'text');
        await rename('a', 'inner/b');
        process.chdir('inner');
        const read = [readFileSync('b', 'utf8'), await promisify(fs.readFile)('b', 'utf8'), env.REGION, env.ZONE];
        const places = [cwd(), resolve('.'), realpathSync.native('.'), execFileSync('pwd').toString().trim()];
        return { read, places };
      },
      { cwd: directory, env: { REGION: 'north' } },
    );
    expect(seen).toEqual({ read: ['text', 'text', 'north', 'b'], places: Array(4).fill(join(directory, 'inner')) });
    expect([fs.existsSync('package.json'), env.ZONE]).toEqual([true, undefined]);
  });

  test('cannot be changed to what is not there', async () => {
    await expect(resultOf(() => process.chdir('nowhere'))).rejects.toMatchObject({ code: 'ENOENT' });
  });
});

test('arguments, title, stdin and clocks are its own, and it has no IPC channel', async () => {
  const { title } = process;
  const kafka = await cluster({ now: 5000 });
  const app = kafka.run(
    async () => {
      process.title = 'billing';
      await sleep(1500);
      return {
        args: [process.argv.slice(1), argv.slice(2)],
        title: process.title,
        input: await process.stdin.toArray(),
        clocks: [uptime(), hrtime(), performance.timeOrigin + performance.now()],
        ipc: [process.send, process.connected],
      };
    },
    { args: ['--fast'] },
  );
  expect(await app.result()).toEqual({
    args: [['app', '--fast'], ['--fast']],
    title: 'billing',
    input: [],
    clocks: [1.5, [1, 5e8], 6500],
    ipc: [undefined, undefined],
  });
  expect(process.title).toBe(title);
});

test('what an app assigns to a global is for itself', async () => {
  const before = [console.log, process.exit, setTimeout];
  const mine = () => {};
  const seen = await resultOf(async () => {
    const wait = sleep(5);
    console.log = process.exit = globalThis.setTimeout = mine;
    await wait;
    return [console.log, process.exit, setTimeout];
  });
  expect([seen, [console.log, process.exit, setTimeout]]).toEqual([[mine, mine, mine], before]);
});

test('a dead app that wakes after the last cluster has stopped changes nothing', async () => {
  const kafka = await cluster();
  const seen = [];
  let wake;
  const gate = new Promise((resolve) => (wake = resolve));
  kafka.run(async () => {
    await gate;
    process.exitCode = 4;
    process.env.LEAK = 'yes';
    process.on('SIGHUP', never);
    setTimeout(() => seen.push('timer'), 0);
    void Promise.reject(new Error('late'));
    seen.push('woke');
    exit(5);
  });
  await kafka.clock.advance(1);
  await kafka.stop();
  wake();
  await gate;
  // Timers of one length fire in the order in which they were set.
  await sleep(0);
  expect([seen, process.exitCode, env.LEAK, process.listenerCount('SIGHUP')]).toEqual([
    ['woke'],
    undefined,
    undefined,
    0,
  ]);
});

test.for([
  ['sinon', (owner, key) => sinon.stub(owner, key).returns(7), () => sinon.restore()],
  ['Vitest', (owner, key) => vi.spyOn(owner, key).mockReturnValue(7), () => vi.restoreAllMocks()],
])("%s's stubs work for the test while an app runs, and not for the app", async ([, stub, restore]) => {
  onTestFinished(restore);
  const kafka = await cluster({ now: 0 });
  const before = [process.exit, Date.now, Math.random, setTimeout];
  const app = kafka.run(() =>
    sleep(10)
      .then(() => sleep(10))
      .then(() => process.exit(Date.now() + Math.floor(Math.random()))),
  );
  await kafka.clock.advance(5);
  for (const [owner, key] of [
    [process, 'exit'],
    [Date, 'now'],
    [Math, 'random'],
    [globalThis, 'setTimeout'],
  ])
    stub(owner, key);
  expect([await app.exited(), process.exit(), Date.now(), Math.random(), setTimeout(never)]).toEqual([20, 7, 7, 7, 7]);
  restore();
  expect([process.exit, Date.now, Math.random, setTimeout]).toEqual(before);
});
