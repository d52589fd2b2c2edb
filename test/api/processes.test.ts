import { describe, expect, test, vi } from 'vitest';
import { crashPoint } from '../../src/index.js';
import { cluster, copier, kafkajs, keysOf, never, sleep } from './support/cluster.js';

const TOPICS = { orders: {}, invoices: {} };

async function sendOne(brokers, key) {
  const producer = kafkajs(brokers).producer();
  await producer.connect();
  await producer.send({ topic: 'orders', messages: [{ key, value: '' }] });
  await producer.disconnect();
}

describe('crash', () => {
  test('runs no finally, fires no signal and no timer, and says no goodbye', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const seen = [];
    const app = kafka.run(async (context) => {
      context.signal.addEventListener('abort', () => seen.push('abort'));
      const { consumer } = await copier()(context);
      consumer.on(consumer.events.CRASH, () => seen.push('consumer error'));
      await sleep(60_000).finally(() => seen.push('finally'));
    });
    await kafka.group('billing').ready();
    await app.crash();
    expect((await kafka.group('billing').describe()).members).toHaveLength(1);
    await kafka.clock.advance('5m');
    expect((await kafka.group('billing').describe()).members).toHaveLength(0);
    expect(seen).toEqual([]);
    expect(await app.exited()).toBeNull();
    await expect(app.result()).rejects.toThrow('app crashed before it had a result');
  });

  test('at a point loses what comes after it, and a restart repeats what came before', async () => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.topic('orders').append({ key: 'a', value: '' });
    const finished = [];
    const rule = kafka.onPoint('sent').crash();
    const app = kafka.run(copier((key) => crashPoint('sent').then(() => finished.push(key))));
    await rule.reached();
    expect(finished).toEqual([]);
    await app.restart();
    await kafka.settle();
    expect([await keysOf(kafka.topic('invoices')), finished]).toEqual([['a', 'a'], ['a']]);
  });

  test('before the start means that the app is never called', async () => {
    const kafka = await cluster();
    const app = vi.fn();
    await kafka.run(app).crash();
    await kafka.clock.advance(10);
    expect(app).not.toHaveBeenCalled();
  });
});

test('crashPoint does nothing outside a process', async () => {
  const kafka = await cluster();
  const rule = kafka.onPoint('paid').crash();
  await crashPoint('paid');
  expect(rule.hits).toBe(0);
});

describe('stop', () => {
  const shutDownOn = (listen) => async (context) => {
    const { producer, consumer } = await copier()(context);
    listen(context, () => Promise.all([consumer.disconnect(), producer.disconnect()]));
  };

  test.for([
    ['its signal', ({ signal }, shutDown) => signal.addEventListener('abort', shutDown)],
    ['SIGTERM', (_context, shutDown) => process.once('SIGTERM', shutDown)],
  ])('lets an app that listens for %s leave its group', async ([, listen]) => {
    const kafka = await cluster({ topics: TOPICS });
    const listeners = process.listenerCount('SIGTERM');
    const app = kafka.run(shutDownOn(listen));
    await kafka.group('billing').ready();
    expect(process.listenerCount('SIGTERM')).toBe(listeners);
    await app.stop();
    expect([await app.exited(), (await kafka.group('billing').describe()).state]).toEqual([0, 'Empty']);
  });

  test('ends an app that listens for neither at once', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const app = kafka.run(copier());
    await kafka.group('billing').ready();
    await app.stop();
    expect([await app.exited(), (await kafka.group('billing').describe()).state]).toEqual([null, 'Stable']);
  });

  test('comes first when a running process is restarted', async () => {
    const kafka = await cluster();
    const seen = [];
    const app = kafka.run(({ signal }) => {
      const timer = setInterval(() => {}, 1000);
      signal.addEventListener('abort', () => seen.push('abort') && clearInterval(timer));
      return seen.push('start');
    });
    await Promise.all([app.restart(), app.restart()]);
    expect([seen, await app.result()]).toEqual([['start', 'abort', 'start'], 3]);
  });
});

describe('pause', () => {
  test('makes a zombie, which carries on where it was', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const app = kafka.run(copier());
    await kafka.group('billing').ready();
    await app.pause();
    await kafka.topic('orders').append({ key: 'a', value: '' });
    await kafka.clock.advance('40s');
    expect((await kafka.group('billing').describe()).members).toEqual([]);
    expect(await keysOf(kafka.topic('invoices'))).toEqual([]);
    await app.resume();
    await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).includes('a'));
  });

  test('lets an interval fire once for all that it missed', async () => {
    const kafka = await cluster();
    let ticks = 0;
    const app = kafka.run(() => void setInterval(() => ticks++, 1000));
    await app.pause();
    await kafka.clock.advance('1m');
    await app.resume();
    await kafka.clock.advance(999);
    expect(ticks).toBe(1);
  });

  test('is refused for a process that has crashed', async () => {
    const app = (await cluster()).run(never);
    await app.crash();
    await expect(app.pause()).rejects.toThrow('it has crashed. Call restart()');
  });
});

describe('the end of a process', () => {
  test('comes once nothing keeps it alive', async () => {
    const kafka = await cluster({ topics: TOPICS, now: 0 });
    const app = kafka.run(() => {
      setTimeout(() => {}, 5000);
      setInterval(() => {}, 1000).unref();
    });
    expect([await app.exited(), kafka.clock.now()]).toEqual([0, 5000]);
    expect(await kafka.run(({ brokers }) => void sendOne(brokers, 'a')).exited({ timeout: '1s' })).toBe(0);
  });

  test.for([
    ['its function', () => Promise.reject(new Error('boom'))],
    ['a timer', () => void setTimeout(() => JSON.parse('boom'), 5)],
    ['a promise that nobody awaits', () => void sleep(5).then(() => JSON.parse('boom'))],
    ['a tick', () => process.nextTick(() => JSON.parse('boom'))],
  ])('by an error in %s fails the test with that error', async ([, app]) => {
    const kafka = await cluster();
    kafka.run(app);
    await kafka.clock.advance(10);
    const error = await kafka.stop().catch((thrown) => thrown);
    expect(error.message).toContain('boom');
    expect(error.stack).toContain('processes.test.ts');
  });

  test('by an error is no failure once the test has asked', async () => {
    const kafka = await cluster();
    await expect(kafka.run(() => Promise.reject(new Error('boom'))).result()).rejects.toThrow('boom');
    expect(await kafka.run(() => Promise.reject(new Error('boom'))).exited()).toBe(1);
    await kafka.stop();
  });

  test("is the app's own business where it handles rejections", async () => {
    const kafka = await cluster();
    const app = kafka.run(() => {
      process.on('unhandledRejection', () => process.exit(3));
      void sleep(5).then(() => JSON.parse('boom'));
    });
    expect(await app.exited()).toBe(3);
  });

  test('by a signal to itself spares the test runner', async () => {
    const kafka = await cluster();
    const app = kafka.run(() => process.kill(process.pid, 'SIGINT') && sleep(1000));
    expect(await app.exited()).toBeNull();
  });
});

describe('addresses', () => {
  test.for(['kafka:9092', 'broker.invalid:29092'])('%s leads to the cluster', async (address) => {
    const kafka = await cluster({ topics: TOPICS, brokers: 3, addresses: ['broker.invalid:29092'] });
    await kafka.run(() => sendOne([address], 'a')).result();
    expect(await keysOf(kafka.topic('orders'))).toEqual(['a']);
  });

  test('that are dialled with TLS fail the test, and say why', async () => {
    const kafka = await cluster();
    const app = kafka.run(() => kafkajs(['kafka:9092'], { ssl: true }).producer().connect());
    await expect(app.result()).rejects.toThrow(
      "app dialled kafka:9092 with TLS, but the cluster's listeners are plaintext",
    );
  });

  test("the cluster's own count as the process's", async () => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.run(() => sendOne(kafka.brokers, 'a'), { name: 'sender' }).result();
    expect(kafka.history().find(({ api }) => api === 'Produce').process).toBe('sender');
  });

  test('come in the environment, beside `env`, and stay out of the real one', async () => {
    const kafka = await cluster();
    const app = kafka.run(
      ({ brokers }) => {
        process.env.LEAK = 'yes';
        return [brokers.join(), { ...process.env }];
      },
      { env: { REGION: 'north' } },
    );
    const [brokers, env] = await app.result();
    expect(env).toMatchObject({ KAFKA_BROKERS: brokers, KAFKA_BOOTSTRAP_SERVERS: brokers, REGION: 'north' });
    expect(env.PATH).toBe(process.env.PATH);
    expect([process.env.LEAK, process.env.REGION]).toEqual([undefined, undefined]);
  });
});

describe('module state', () => {
  test('may hold a client', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const client = kafkajs(['localhost:9092']);
    const app = kafka.run(async () => {
      const producer = client.producer();
      await producer.connect();
      await producer.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] });
    });
    await app.result();
    await app.restart();
    await app.result();
    expect(await keysOf(kafka.topic('orders'))).toEqual(['a', 'a']);
  });

  test('that holds a connection fails the test at once, naming where it was opened', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const producer = kafkajs(['localhost:9092']).producer();
    const app = kafka.run(async () => {
      await producer.connect();
      await producer.send({ topic: 'orders', messages: [{ value: '' }] });
    });
    await app.result();
    await app.crash();
    await app.restart();
    await expect(app.result()).rejects.toThrow(
      /app wrote to a socket of its own earlier run.*Give run\(\) the app's entry file.*opened\s+at .*kafkajs/,
    );
  });

  test('is fresh for an app that the function imports anew, and the clock waits for each import', async () => {
    const kafka = await cluster({ now: 0 });
    kafka.run(() => void setInterval(() => {}, 7));
    const app = kafka.run(async () => {
      setInterval(() => {}, 1000);
      vi.resetModules();
      return [await import('../../src/base/random.js'), Date.now()];
    });
    const [first, loadedAt] = await app.result();
    await app.restart();
    expect([(await app.result())[0] === first, loadedAt, kafka.clock.now()]).toEqual([false, 0, 0]);
  });

  test('is fresh for an app that is loaded inside its function, and its crash points still work', async () => {
    const kafka = await cluster();
    const rule = kafka.onPoint('loaded').crash();
    kafka.run(async () => {
      vi.resetModules();
      const fresh = await import('../../src/sim/processes/crash-point.js');
      expect(fresh.crashPoint).not.toBe(crashPoint);
      await fresh.crashPoint('loaded');
    });
    await rule.reached();
  });
});

test('names are free to choose, but not twice at once', async () => {
  const kafka = await cluster();
  expect([kafka.run(never).name, kafka.run(never).name]).toEqual(['app', 'app-2']);
  expect(() => kafka.run(never, { name: 'app' })).toThrow('a process called "app" is running');
  expect(() => kafka.run(never, { env: { PORT: 80 } })).toThrow(/"env".*an object of strings/);
  expect(() => kafka.run(7)).toThrow('expected an entry file, or a function');
});
