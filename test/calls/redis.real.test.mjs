import { connect } from 'node:net';
import { createServer } from 'node:tls';
import Redis from 'ioredis';
import { createClient } from 'redis';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { authorityCertificate } from '../../src/intercept/net/tls/authority.js';
import { cluster, sleep } from '../api/support/cluster.js';
import { listening } from '../api/support/servers.js';
import { byteByByte, callsIn, settled } from './support/calls.js';
import { certificate, startRedis } from './support/servers.js';

const OPTIONS = { target: 'double', now: 0 };
const seconds = () => Math.floor(Date.now() / 1000);

let server;
beforeAll(async () => {
  server = await startRedis();
  return () => server.stop();
});
beforeEach(() => server.call('FLUSHALL'));

const keys = async () => (await server.call('KEYS', '*')).map(String).sort();

function withTls(port) {
  const forward = (client) =>
    client
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1').on('error', () => {}))
      .pipe(client);
  return listening(createServer(certificate(), forward));
}

const nodeRedis = (RESP) => async (url, tls) => {
  const client = await createClient({ url, RESP, socket: { ...tls } })
    .on('error', () => {})
    .connect();
  return {
    call: (...words) => client.sendCommand(words.map(String)),
    multi: (...commands) => commands.reduce((multi, words) => multi.addCommand(words), client.multi()).exec(),
    subscribe: (channel, hear) => client.subscribe(channel, hear),
  };
};

const CLIENTS = {
  async ioredis(url, tls) {
    const client = new Redis(url, { tls }).on('error', () => {});
    return {
      call: (...words) => client.call(...words),
      multi: async (...commands) =>
        (await client.multi(commands.map(([name, ...args]) => [name.toLowerCase(), ...args])).exec()).map(
          ([, reply]) => reply,
        ),
      subscribe: (channel, hear) => client.on('message', (_channel, text) => hear(text)).subscribe(channel),
    };
  },
  'node-redis': nodeRedis(2),
  'node-redis with RESP3': nodeRedis(3),
};

describe.for(Object.keys(CLIENTS))('through %s', (name) => {
  const open = (url = server.url, tls) => CLIENTS[name](url, tls);

  test.for([
    ['as they come', async () => []],
    ['split at every byte', async () => [server.url.replace(server.port, await byteByByte(server.port))]],
    [
      'over TLS',
      async () => [
        server.url.replace('redis:', 'rediss:').replace(server.port, await withTls(server.port)),
        { ca: authorityCertificate() },
      ],
    ],
  ])('commands, pipelines, transactions and scripts are calls, with answers %s', async ([, reach]) => {
    const [kafka, args] = [await cluster(OPTIONS), await reach()];
    const app = kafka.run(async () => {
      const { call, multi } = await open(...args);
      return [
        ...(await Promise.all([call('SET', 'a', 'x\r\n+OK', 'NX'), call('SET', 'a', 'y', 'NX'), call('GET', 'a')])),
        await multi(['INCR', 'b'], ['INCR', 'c']),
        await call('EVAL', "return redis.call('INCR', KEYS[1])", 1, 'b'),
        await call('BLPOP', 'list', 5),
      ];
    });
    expect(await app.result()).toEqual(['OK', null, 'x\r\n+OK', [1, 1], 2, null]);
    expect(callsIn(kafka)).toEqual([
      'SET a -> OK',
      'SET a -> nothing',
      'GET a -> a value',
      'MULTI INCR b, INCR c -> a value',
      'EVAL b -> a number',
      'BLPOP list -> nothing',
    ]);
    expect(JSON.stringify(kafka.history())).not.toContain(server.password);
  });

  test.for([
    ['onRequest', 'b', ['a']],
    ['onResponse', 'b', ['a', 'b']],
    ['onRequest', 'e', ['a', 'b', 'c']],
    ['onResponse', 'd', ['a', 'b', 'c', 'd', 'e']],
  ])('a crash %s of the key %s leaves %j', async ([phase, key, left]) => {
    const kafka = await cluster(OPTIONS);
    const crash = kafka[phase]('redis', { command: 'incr', key }).crash();
    kafka.run(async () => {
      const { call, multi } = await open();
      await Promise.all(['a', 'b', 'c'].map((one) => call('INCR', one)));
      await multi(['INCR', 'd'], ['INCR', 'e']);
    });
    await crash.reached();
    await kafka.clock.advance(10);
    expect(await keys()).toEqual(left);
  });

  test('READONLY refuses a write, and all of a transaction', async () => {
    const kafka = await cluster(OPTIONS);
    kafka.onRequest('redis', { key: /^[ac]$/, times: 2 }).fail('READONLY');
    const app = kafka.run(async () => {
      const { call, multi } = await open();
      return [
        await settled(call('INCR', 'a')),
        await settled(multi(['INCR', 'b'], ['INCR', 'c'])),
        await call('INCR', 'd'),
      ];
    });
    expect(await app.result()).toEqual([
      expect.stringMatching(/^failed: READONLY/),
      expect.stringMatching(/^failed: EXECABORT/),
      1,
    ]);
    expect(await keys()).toEqual(['d']);
  });

  test("a blocking read waits on the cluster's clock, for an app or for the test", async () => {
    const kafka = await cluster(OPTIONS);
    const heard = [];
    kafka.run(async () => {
      const { call } = await open();
      for (const timeout of [600, 0, 0]) heard.push([(await call('BRPOP', 'jobs', timeout))?.[1], seconds()]);
    });
    kafka.run(() => sleep(3_600_000).then(async () => (await open()).call('LPUSH', 'jobs', 'app')));
    await kafka.clock.advance('2h');
    await server.call('LPUSH', 'jobs', 'test');
    await kafka.clock.advance('1h');
    expect(heard).toEqual([
      [undefined, 600],
      ['app', 3600],
      ['test', 7200],
    ]);
  });

  test('a read of a stream from $ gets only what comes later', async () => {
    const kafka = await cluster(OPTIONS);
    await server.call('XADD', 'log', '1-1', 'text', 'old');
    const reader = kafka.run(async () =>
      JSON.stringify(await (await open()).call('XREAD', 'BLOCK', 0, 'STREAMS', 'log', '$')),
    );
    kafka.run(() => sleep(60_000).then(async () => (await open()).call('XADD', 'log', '2-1', 'text', 'new')));
    expect(await reader.result()).toMatch(/^(?!.*old).*new/);
  });

  test('a reader that has crashed takes nothing', async () => {
    const kafka = await cluster(OPTIONS);
    const reader = kafka.run(async () => (await open()).call('BLPOP', 'jobs', 0));
    await kafka.clock.advance('1m');
    await reader.crash();
    await kafka.run(async () => (await open()).call('LPUSH', 'jobs', 'a')).result();
    expect(await server.call('LLEN', 'jobs')).toBe(1);
  });

  test('a message arrives at the instant that it is published', async () => {
    const kafka = await cluster(OPTIONS);
    const heard = [];
    kafka.run(async () => (await open()).subscribe('news', (text) => heard.push([text, seconds()])));
    kafka.run(async () => {
      const { call } = await open();
      for (const text of ['a', 'b']) await sleep(60_000).then(() => call('PUBLISH', 'news', text));
    });
    await kafka.clock.advance('1h');
    expect(heard).toEqual([
      ['a', 60],
      ['b', 120],
    ]);
  });

  test("a key's lifetime follows the cluster's clock, and no other key is touched", async () => {
    const kafka = await cluster(OPTIONS);
    await server.call('SET', 'other', '1', 'EX', 1000);
    const app = kafka.run(async () => {
      const { call, multi } = await open();
      await call('SET', 'lock', '1', 'EX', 300);
      await multi(['SET', 'unread', '1'], ['EXPIRE', 'unread', '200']);
      await call('SET', 'kept', '1', 'EX', 100);
      await call('PERSIST', 'kept');
      await sleep(100_000);
      const left = await call('TTL', 'lock');
      await call('PEXPIRE', 'lock', 400_500);
      while (await call('EXISTS', 'lock')) await sleep(1000);
      return [left > 190 && left <= 200, seconds()];
    });
    expect(await app.result()).toEqual([true, 501]);
    await kafka.clock.advance('1h');
    expect(await keys()).toEqual(['kept', 'other']);
  });
});

test('a lifetime that the test has changed since is left alone', async () => {
  const kafka = await cluster(OPTIONS);
  await kafka.run(() => new Redis(server.url).set('a', '1', 'EX', 100)).result();
  await server.call('SET', 'a', 'the test’s', 'EX', 5000);
  await kafka.clock.advance('10m');
  expect(await keys()).toEqual(['a']);
});

test('what is no exchange of commands and replies passes unharmed', async () => {
  const kafka = await cluster(OPTIONS);
  const app = kafka.run(async () => {
    const socket = connect(server.port, '127.0.0.1');
    socket.write(`*2\r\n$4\r\nAUTH\r\n$32\r\n${server.password}\r\nSET inline 1\r\nQUIT\r\n`);
    return (await socket.toArray()).join('');
  });
  expect([await app.result(), await keys()]).toEqual(['+OK\r\n+OK\r\n+OK\r\n', ['inline']]);
});

test("on a provided server, a key's expiry is told at its moment", async () => {
  const kafka = await cluster({ ...OPTIONS, now: 1_800_000_000_000 });
  const { url } = await kafka.redis();
  const app = kafka.run(async () => {
    const [client, subscriber] = [new Redis(url), new Redis(url)];
    await client.config('SET', 'notify-keyspace-events', 'Ex');
    await subscriber.subscribe('__keyevent@0__:expired');
    await client.set('a', '1', 'EX', 30);
    setInterval(() => {}, 7000);
    return new Promise((resolve) => subscriber.on('message', (_channel, key) => resolve([key, seconds() % 1000])));
  });
  expect(await app.result()).toEqual(['a', 30]);
});
