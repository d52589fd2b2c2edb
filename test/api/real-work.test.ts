import { execFile, spawn } from 'node:child_process';
import { pbkdf2, webcrypto } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { readFile as readFileWithCallback } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { gzip } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { crashPoint, startKafka } from '../../src/index.js';
import { authorityCertificate, serverCertificate } from '../../src/intercept/net/tls/authority.js';
import { STANDSTILL_MS } from '../../src/sim/time/pacer.js';
import { cluster, copier, never, sleep } from './support/cluster.js';
import { listening, textOf } from './support/servers.js';

/** Longer than the clock stands still. The servers run outside any process, so their timers are real. */
const SLOW_MS = STANDSTILL_MS + 200;
const PATIENT = { realTimeout: '100s' };
const DAY = '1d';

const node = (program) => promisify(execFile)(process.execPath, ['-e', program]);
const worker = (program) =>
  new Worker(`const { parentPort } = require('node:worker_threads'); ${program}`, { eval: true });
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Runs work beside a heartbeat, which would take the clock along at once if it could skip. Gives its result. */
async function expectNoSkip(work, onTestFinished) {
  const { kafka, stop } = await startKafka().then((one) => ({ kafka: one, stop: () => one.stop() }));
  onTestFinished(stop);
  const [realStart, start] = [performance.now(), kafka.clock.now()];
  const app = kafka.run(() => {
    setInterval(() => {}, 50);
    return work();
  });
  const result = await app.result(PATIENT);
  expect(kafka.clock.now() - start).toBeLessThanOrEqual(performance.now() - realStart);
  return result;
}

describe.concurrent('the clock does not outrun', () => {
  const late = (_request, response) => setTimeout(() => response.end('paid'), SLOW_MS);
  const inPieces = (_request, response) => response.write('pa', () => setTimeout(() => response.end('id'), SLOW_MS));
  const fetchText = async (port) => (await fetch(`http://127.0.0.1:${port}`)).text();
  const get = (client, options) => (port) =>
    new Promise((resolve) => client.get({ host: '127.0.0.1', port, ...options }, resolve)).then(textOf);
  const overHttp2 = (port) => textOf(http2.connect(`http://127.0.0.1:${port}`).request({ ':path': '/' }).end());
  const tls = () => serverCertificate(['127.0.0.1']);

  test.for([
    ['a slow answer to fetch', () => http.createServer(late), fetchText],
    ['a body that comes in pieces', () => http.createServer(inPieces), fetchText],
    [
      'a stream of events that answers a POST',
      () =>
        http.createServer((request, response) =>
          inPieces(request, response.setHeader('content-type', 'text/event-stream')),
        ),
      async (port) => (await fetch(`http://127.0.0.1:${port}`, { method: 'POST' })).text(),
    ],
    ['a slow answer to node:http', () => http.createServer(inPieces), get(http)],
    ['a slow answer over TLS', () => https.createServer(tls(), inPieces), get(https, { ca: authorityCertificate() })],
    ['a slow answer over HTTP/2', () => http2.createServer(late), overHttp2],
    ['a body in pieces over HTTP/2', () => http2.createServer(inPieces), overHttp2],
    [
      'an answer in pieces in an unknown protocol, while its timeout runs',
      () => net.createServer((socket) => socket.on('error', () => {}).on('data', () => inPieces(undefined, socket))),
      (port) => {
        const socket = net.connect(port, '127.0.0.1');
        const timeout = setTimeout(() => socket.destroy(new Error('timed out')), 50_000);
        socket.write('pay');
        return textOf(socket).finally(() => clearTimeout(timeout));
      },
    ],
  ])('%s', async ([, createServer, call], { onTestFinished }) => {
    const port = await listening(createServer(), onTestFinished);
    expect(await expectNoSkip(() => call(port), onTestFinished)).toBe('paid');
  });

  const answer = 'parentPort.postMessage("done")';
  test.for([
    ['a child', () => node('setTimeout(() => process.stdout.write("done"), 200)').then(({ stdout }) => stdout)],
    ['a worker that sleeps', async () => (await once(worker(`setTimeout(() => ${answer}, 200)`), 'message'))[0]],
    [
      "a job of a pool's worker",
      async () => {
        const one = worker(`parentPort.on('message', (ms) => setTimeout(() => ${answer}, ms))`);
        for (const ms of [0, 200]) await once(one, 'message', one.postMessage(ms));
        return 'done';
      },
    ],
    [
      'a worker that first tells of its progress, while its timeout runs',
      async () => {
        const one = worker(
          `parentPort.on('message', () => { parentPort.postMessage('half'); setTimeout(() => ${answer}, 300) })`,
        );
        const timeout = setTimeout(() => one.emit('error', new Error('timed out')), 50_000);
        await once(one, 'message', one.postMessage(process.env));
        return (await once(one, 'message').finally(() => clearTimeout(timeout)))[0];
      },
    ],
    [
      'WebCrypto',
      async () => {
        const key = await webcrypto.subtle.importKey('raw', Buffer.from('secret'), 'PBKDF2', false, ['deriveBits']);
        await webcrypto.subtle.deriveBits(
          { name: 'PBKDF2', hash: 'SHA-256', salt: Buffer.alloc(8), iterations: 1e5 },
          key,
          8,
        );
        return 'done';
      },
    ],
    [
      'work that yields to the event loop a thousand times',
      async () => {
        for (let count = 0; count < 1000; count++) await new Promise(setImmediate);
        return 'done';
      },
    ],
  ])('%s', async ([, work], { onTestFinished }) => {
    expect(await expectNoSkip(work, onTestFinished)).toBe('done');
  });
});

test('a connection that the test opened holds the clock for the process that uses it', async () => {
  const kafka = await cluster({ now: 0 });
  const socket = net.connect(
    await listening(net.createServer((other) => other.on('data', () => setTimeout(() => other.end('+PONG\r\n'), 50)))),
  );
  await once(socket, 'connect');
  const app = kafka.run(async () => {
    const timeout = setTimeout(() => socket.destroy(new Error('timed out')), 30_000);
    socket.write('*1\r\n$4\r\nPING\r\n');
    return once(socket, 'data')
      .then(String)
      .finally(() => clearTimeout(timeout));
  });
  expect(await app.result(PATIENT)).toBe('+PONG\r\n');
});

test('an answer is followed where it is read with `onread`', async () => {
  const kafka = await cluster({ now: 0 });
  const port = await listening(
    net.createServer((other) => other.on('error', () => {}).on('data', () => other.write('+PONG\r\n'))),
  );
  const app = kafka.run(async () => {
    const reply = await new Promise((resolve) => {
      const onread = {
        buffer: Buffer.alloc(64),
        callback: (length, bytes) => resolve(bytes.toString('latin1', 0, length)),
      };
      net.connect({ port, onread }).write('*1\r\n$4\r\nPING\r\n');
    });
    await sleep(86_400_000);
    return reply;
  });
  expect(await app.result({ timeout: '2d' })).toBe('+PONG\r\n');
});

test("a function that uses an earlier start's HTTP/2 session is told to give the file", async () => {
  const kafka = await cluster();
  const port = await listening(http2.createServer((_request, response) => response.end('ok')));
  let session;
  const start = () => {
    session ??= http2.connect(`http://127.0.0.1:${port}`);
    return textOf(session.request().end());
  };
  await kafka.run(start).result();
  await kafka.stop();
  await expect((await cluster()).run(start).result()).rejects.toThrow(/socket of its own earlier run.*entry file/);
});

test.for(['end', 'destroy'])(
  'a shutdown that waits for a socket to close after %s() beats its watchdog',
  async (close) => {
    const [kafka, port] = [
      await cluster(),
      await listening(net.createServer((other) => other.on('error', () => {}).pipe(other))),
    ];
    const app = kafka.run(async () => {
      const socket = net.connect(port).resume();
      await once(socket, 'connect');
      process.once('SIGTERM', () => socket[close]() && setTimeout(() => process.exit(1), 10_000).unref());
      await sleep(1000);
    });
    await app.result();
    await app.stop();
    expect(await app.exited()).toBe(0);
  },
);

test('a datagram is waited for while its timeout runs', async () => {
  const server = createSocket('udp4').bind(0, '127.0.0.1');
  server.on('message', (_text, { port }) =>
    setTimeout(() => server.send('pong', port, '127.0.0.1', () => server.close()), 300),
  );
  await once(server, 'listening');
  const app = (await cluster()).run(async () => {
    const socket = createSocket('udp4');
    socket.send('ping', server.address().port, '127.0.0.1');
    return String((await once(socket, 'message', { signal: AbortSignal.timeout(50_000) }))[0]);
  });
  expect(await app.result()).toBe('pong');
});

describe.concurrent('a consumer that has gone on is not kept to real speed by', () => {
  test.for([
    ['a watch', (port) => http.get({ port }, (response) => response.resume())],
    ['a helper', () => spawn(process.execPath, ['-e', 'process.stdin.resume()'])],
    ['a worker that never answers', () => worker('parentPort.on("message", () => {})').postMessage('log')],
    [
      'a message that gets no reply',
      (port) =>
        net
          .connect(port)
          .on('data', () => {})
          .write('GE'),
    ],
  ])('%s', async ([, begin], { onTestFinished }) => {
    const port = await listening(
      http.createServer((_request, response) => response.write('{}')),
      onTestFinished,
    );
    const kafka = await startKafka({ now: 0, topics: { orders: {} } });
    onTestFinished(() => kafka.stop());
    kafka.run((context) => void begin(port) || copier()(context));
    await kafka.clock.advance('10m');
    expect(kafka.clock.now()).toBe(600_000);
  });
});

describe('a server that never answers', () => {
  const call = (port, init) => () => fetch(`http://127.0.0.1:${port}/charges`, { method: 'POST', ...init?.() });

  test("is left to the app's own timeout", async () => {
    const [kafka, port] = [await cluster(), await listening(http.createServer())];
    const app = kafka.run(call(port, () => ({ signal: AbortSignal.timeout(100) })));
    await expect(app.result(PATIENT)).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  test.for([{ timeout: 100 }, { realTimeout: 300 }])('does not keep a wait beyond %j, and is named', async (limits) => {
    const server = http.createServer();
    const [kafka, port] = [await cluster(), await listening(server)];
    const app = kafka.run(call(port), { name: 'billing' });
    await once(server, 'request');
    await expect(app.result(limits)).rejects.toThrow('billing is waiting for the answer to POST /charges');
  });
});

test('a blocked thread uses up no timeout', async () => {
  const kafka = await cluster();
  const app = kafka.run(async () => {
    block(1500);
    await readFile(__filename);
    return 'done';
  });
  expect(await app.result({ realTimeout: 1000 })).toBe('done');
});

describe('a day passes beside', () => {
  test.for([
    ['an idle server', () => http.createServer().listen(0, '127.0.0.1')],
    ['an idle connection', async (port) => (await fetch(`http://127.0.0.1:${port}`)).text()],
    ['an idle HTTP/2 session', (_port, other) => textOf(http2.connect(`http://127.0.0.1:${other}`).request().end())],
    [
      'a socket that nobody reads',
      (port) =>
        net
          .connect(port, '127.0.0.1')
          .on('error', () => {})
          .write('log'),
    ],
    [
      'a worker between jobs',
      () =>
        once(
          ...((one) => [one, 'message', one.postMessage(1)])(
            worker('parentPort.on("message", (job) => parentPort.postMessage(job))'),
          ),
        ),
    ],
    ['a child that is not referenced', () => spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)']).unref()],
    ['a function that never returns', never],
  ])('%s', async ([, start]) => {
    const ok = (_request, response) => response.end('ok');
    const ports = [await listening(http.createServer(ok)), await listening(http2.createServer(ok))];
    const kafka = await cluster({ now: 0 });
    kafka.run(() => {
      setInterval(() => {}, 3_600_000);
      return start(...ports);
    });
    await kafka.until(() => kafka.clock.now() >= 86_400_000, { timeout: '2d' });
    await kafka.clock.advance(DAY);
    expect(kafka.clock.now()).toBe(2 * 86_400_000);
  });
});

describe('a loop that watches the clock', () => {
  test.for([
    ['Date.now', () => Date.now(), () => {}],
    ['performance.now', () => performance.now(), () => {}],
    ['hrtime', () => Number(process.hrtime.bigint() / 1_000_000n), () => {}],
    ['Date.now, with a slow body', () => Date.now(), () => block(10)],
  ])('by %s ends, and later timers count from there', async ([, now, body]) => {
    const app = (await cluster()).run(async () => {
      const start = now();
      while (now() < start + 50) body();
      const ended = now();
      await sleep(100);
      return [ended - start >= 50, now() - ended >= 100];
    });
    expect(await app.result(PATIENT)).toEqual([true, true]);
  });

  test.for([
    ['promises', () => undefined],
    ['files', () => readFile(__filename)],
  ])('and awaits %s ends', async ([, body]) => {
    const app = (await cluster()).run(async () => {
      for (const end = Date.now() + 50; Date.now() < end; ) await body();
      return 'done';
    });
    expect(await app.result(PATIENT)).toBe('done');
  });

  test('for ever is named', async () => {
    const app = (await cluster()).run(function spin() {
      while (Date.now() > 0);
    });
    await expect(app.result(PATIENT)).rejects.toThrow(/app has watched the clock for a day[\s\S]*spin /);
  });
});

describe('a crashed process', () => {
  test.for([
    ['a file', () => readFile(__filename)],
    ['an open file', () => open(__filename)],
    ['a file, by a callback', () => promisify(readFileWithCallback)(__filename)],
    ['gzip', () => promisify(gzip)('text')],
    ['pbkdf2', () => promisify(pbkdf2)('secret', 'salt', 10, 32, 'sha256')],
    ['WebCrypto', () => webcrypto.subtle.digest('SHA-256', Buffer.from('text'))],
    ['a lookup', () => lookup('localhost')],
    ['a child', () => node('')],
    ['a worker', () => once(worker(''), 'exit')],
  ])('never hears of %s', async ([, work]) => {
    const kafka = await cluster();
    const heard = [];
    const rule = kafka.onPoint('begun').crash();
    kafka.run(() => {
      work().finally(() => heard.push('dead'));
      return crashPoint('begun');
    });
    await rule.reached();
    // The same work, begun later, ends later.
    for (const _ of [1, 2]) await kafka.run(() => work().then((result) => result?.close?.())).result(PATIENT);
    expect(heard).toEqual([]);
  });

  test('takes its children, its workers and its handles along', async () => {
    const kafka = await cluster();
    const app = kafka.run(async () => {
      const udp = createSocket('udp4').bind(0, '127.0.0.1');
      await once(udp, 'listening');
      const forEver = 'setInterval(() => {}, 1000)';
      return [spawn(process.execPath, ['-e', forEver]), worker(forEver), udp.address().port];
    });
    const [child, thread, port] = await app.result(PATIENT);
    await app.crash();
    await expect.poll(() => [child.signalCode, thread.threadId], { timeout: 60_000 }).toEqual(['SIGKILL', -1]);
    const udp = createSocket('udp4').bind(port, '127.0.0.1');
    await once(udp, 'listening');
    udp.close();
  });

  test('does not hear its idle connection close, once the cluster has stopped', async () => {
    const server = net.createServer();
    const port = await listening(server);
    const closed = once(server, 'connection').then(([socket]) => once(socket.resume(), 'close'));
    const kafka = await startKafka();
    const heard = [];
    const app = kafka.run(async () => {
      setInterval(() => {}, 1000);
      await once(
        net
          .connect(port)
          .on('close', () => heard.push('close'))
          .unref(),
        'connect',
      );
    });
    await app.result(PATIENT);
    await kafka.stop();
    await closed;
    expect(heard).toEqual([]);
  });

  test("does not take another's call along, on a pooled connection that it had opened", async () => {
    const server = http.createServer((request, response) => request.url === '/now' && response.end('ok'));
    const url = `http://127.0.0.1:${await listening(server)}`;
    const kafka = await cluster();
    const call = (path) => () => setInterval(() => {}, 1000) && fetch(url + path).then((response) => response.text());
    const first = kafka.run(call('/now'));
    await first.result(PATIENT);
    const asked = once(server, 'request');
    const second = kafka.run(call('/later'));
    const [, response] = await asked;
    await first.crash();
    response.end('late');
    expect(await second.result(PATIENT)).toBe('late');
  });
});
