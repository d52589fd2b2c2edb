import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import axios from 'axios';
import { describe, expect, test } from 'vitest';
import { authorityCertificate } from '../../src/intercept/net/tls/authority.js';
import { cluster, sleep } from '../api/support/cluster.js';
import { listening, textOf } from '../api/support/servers.js';
import { byteByByte, callsIn, settled } from './support/calls.js';
import { certificate } from './support/servers.js';

const SECRET = 's3cr3t';
const TARGET = `/charges?key=${SECRET}`;
const headers = { authorization: `Bearer ${SECRET}` };
const ca = () => authorityCertificate();

async function viaNode(client, url, options) {
  const [response] = await once(
    client.request(url + TARGET, { method: 'POST', headers, ...options }).end('5'),
    'response',
  );
  return [response.statusCode, await textOf(response)];
}

async function viaHttp2(url, options) {
  const session = http2.connect(url, options).on('error', () => {});
  const stream = session.request({ ':method': 'POST', ':path': TARGET, ...headers }).end('5');
  const [response] = await once(stream, 'response');
  return [response[':status'], await textOf(stream).finally(() => session.close())];
}

/** How to serve, and how to post. */
const CLIENTS = {
  fetch: [
    http.createServer,
    async (url) => {
      const response = await fetch(url + TARGET, { method: 'POST', headers, body: '5' });
      return [response.status, await response.text()];
    },
  ],
  'node:http': [http.createServer, (url) => viaNode(http, url)],
  'node:https': [
    (serve) => https.createServer(certificate(), serve),
    (url) => viaNode(https, url.replace('http', 'https'), { ca: ca() }),
  ],
  axios: [
    http.createServer,
    async (url) => {
      const { status, data } = await axios.post(url + TARGET, '5', {
        headers,
        validateStatus: null,
        responseType: 'text',
        proxy: false,
      });
      return [status, data];
    },
  ],
  'HTTP/2': [http2.createServer, viaHttp2],
  'HTTP/2 over TLS': [
    (serve) => http2.createSecureServer(certificate(), serve),
    (url) => viaHttp2(url.replace('http', 'https'), { ca: ca() }),
  ],
};

describe.for(Object.keys(CLIENTS))('through %s', (name) => {
  const [create, post] = CLIENTS[name];
  async function start(reach = async (port) => port) {
    const charged = [];
    const serve = async (request, response) => {
      charged.push(await textOf(request));
      response.writeHead(201).write('pa');
      response.end('id');
    };
    const url = `http://127.0.0.1:${await reach(await listening(create(serve)))}`;
    return { kafka: await cluster({ now: 0 }), charged, post: () => settled(post(url)) };
  }

  test.for([['as it comes'], ['split at every byte', byteByByte]])(
    'a request is a call, with its answer %s',
    async ([, reach]) => {
      const { kafka, post } = await start(reach);
      kafka.run(() => void setInterval(() => {}, 1), { name: 'ticker' });
      expect(await kafka.run(async () => [await post(), await post(), Date.now()], { name: 'app' }).result()).toEqual([
        [201, 'paid'],
        [201, 'paid'],
        2,
      ]);
      expect(callsIn(kafka)).toEqual(['POST /charges -> 201', 'POST /charges -> 201']);
      expect(kafka.timeline()).toMatch(/app +POST \/charges -> 201 .*@HTTP server/);
      expect(JSON.stringify(kafka.history()) + kafka.timeline('html')).not.toContain(SECRET);
    },
  );

  test.for([
    ['onRequest', 503, ['5']],
    ['onResponse', 504, ['5', '5']],
  ])('%s().fail(%i) charges %j, with the retry', async ([phase, status, expected]) => {
    const { kafka, post, charged } = await start();
    kafka[phase]('http', { method: 'post', path: '/charges' }).fail(status);
    expect(await kafka.run(async () => [(await post())[0], (await post())[0]]).result()).toEqual([status, 201]);
    expect(charged).toEqual(expected);
  });

  test.for([
    ['onRequest', ['5']],
    ['onResponse', ['5', '5']],
  ])('%s().disconnect() charges %j, with the retry', async ([phase, expected]) => {
    const { kafka, post, charged } = await start();
    kafka[phase]('http').disconnect();
    expect(await kafka.run(async () => [await post(), await post()]).result()).toEqual([
      'failed: ECONNRESET',
      [201, 'paid'],
    ]);
    expect(charged).toEqual(expected);
  });

  test.for([
    ['onRequest', []],
    ['onResponse', ['5']],
  ])('%s().crash() charges %j, and the app hears nothing', async ([phase, expected]) => {
    const { kafka, post, charged } = await start();
    const heard = [];
    const crash = kafka[phase]('http').crash();
    kafka.run(async () => heard.push(await post()));
    await crash.reached();
    await kafka.clock.advance('1m');
    expect([charged, heard]).toEqual([expected, []]);
  });

  test("a delay runs on the cluster's clock, and a hold lasts until its release", async () => {
    const { kafka, post, charged } = await start();
    kafka.onResponse('http').delay('4m');
    const hold = kafka.onRequest('http', { skip: 1 }).hold();
    const app = kafka.run(async () => [await post().then(Date.now), await post()]);
    await hold.reached();
    expect(charged).toEqual(['5']);
    await hold.release();
    expect(await app.result()).toEqual([240_001, [201, 'paid']]);
  });
});

test("a dropped request is left to the socket's own timeout, on the cluster's clock", async () => {
  const [kafka, port] = [
    await cluster({ now: 0 }),
    await listening(http.createServer((_request, response) => response.end())),
  ];
  kafka.onRequest('http').drop();
  const app = kafka.run(() =>
    once(
      http.get({ port, host: '127.0.0.1', timeout: 90_000 }).on('error', () => {}),
      'timeout',
    ).then(Date.now),
  );
  expect(await app.result()).toBe(90_000);
});

test('a rule sees the headers and the body, and a large upload arrives whole', async () => {
  const port = await listening(
    http.createServer(async (request, response) => response.end(String((await textOf(request)).length))),
  );
  const kafka = await cluster();
  const rule = kafka
    .onRequest('http', { where: ({ body, headers }) => body === 'small' && headers.a === 'b' })
    .fail(429);
  const put = async (body) => {
    const response = await fetch(`http://127.0.0.1:${port}/x?y=1`, { method: 'PUT', headers: { a: 'b' }, body });
    return [response.status, response.headers.get('retry-after'), await response.text()];
  };
  expect(await kafka.run(async () => [await put('x'.repeat(20_000_000)), await put('small')]).result()).toEqual([
    [200, null, '20000000'],
    [429, '1', '{"message":"Too Many Requests"}'],
  ]);
  expect(rule.requests).toMatchObject([{ method: 'PUT', path: '/x', query: 'y=1', host: '127.0.0.1' }]);
});

test('100 Continue, HEAD and an answer that ends with its connection all work', async () => {
  const serve = async (request, response) => response.end(`${await textOf(request)}!`);
  const closing = createServer((socket) => socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\nold')));
  const [kafka, port, oldPort] = [await cluster(), await listening(http.createServer(serve)), await listening(closing)];
  const app = kafka.run(async () => {
    const request = http.request({ port, host: '127.0.0.1', method: 'POST', headers: { expect: '100-continue' } });
    request.on('continue', () => request.end('body'));
    const continued = await textOf((await once(request, 'response'))[0]);
    const head = await fetch(`http://127.0.0.1:${port}/`, { method: 'HEAD' });
    return [continued, head.status, await (await fetch(`http://127.0.0.1:${oldPort}/`)).text()];
  });
  expect(await app.result()).toEqual(['body!', 200, 'old']);
  expect(callsIn(kafka)).toEqual(['POST / -> 200', 'HEAD / -> 200', 'GET / -> 200']);
});

test.for([
  ['HTTP', 'GET / HTTP/1.1\r\n\r\n'],
  ['HTTP with a bad header', 'GET / HTTP/1.1\r\nno colon\r\n\r\n'],
  ['PostgreSQL', '\0\0\0\x09\0\x03\0\0\0'],
  ['Redis', '*1\r\n$4\r\nPING\r\n'],
  ['MongoDB', `\x14\0\0\0\0\0\0\0\0\0\0\0\xd4\x07\0\0abcd`],
  ['nothing known', 'hello'],
])('bytes that begin as %s, and then cannot be parsed, pass unharmed both ways', async ([, opening]) => {
  const noise = Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 7919 + 255) % 256));
  const sent = Buffer.concat([Buffer.from(opening, 'latin1'), noise, Buffer.from('\r\n')]);
  const received = [];
  const serve = (socket) =>
    socket
      .once('data', () => socket.write(Buffer.concat([noise, Buffer.from('\r\n')])))
      .on('data', (bytes) => received.push(bytes));
  const [kafka, port] = [await cluster(), await listening(createServer(serve))];
  const app = kafka.run(async () => Buffer.concat(await connect(port, '127.0.0.1').end(sent).toArray()));
  expect(await app.result()).toEqual(Buffer.concat([noise, Buffer.from('\r\n')]));
  expect(Buffer.concat(received)).toEqual(sent);
});

test('in an unknown protocol each write is a call', async () => {
  const heard = [];
  const serve = (socket) =>
    socket.on('error', () => {}).on('data', (line) => heard.push(String(line)) && socket.write('ok'));
  const [kafka, port] = [await cluster(), await listening(createServer(serve))];
  const crash = kafka.onRequest('tcp', { where: ({ bytes }) => String(bytes) === 'two' }).crash();
  kafka.run(async () => {
    const socket = connect(port, '127.0.0.1');
    for (const text of ['one', 'two']) await once(socket.resume(), socket.write(text) && 'data');
  });
  await crash.reached();
  expect([heard, callsIn(kafka)]).toEqual([['one'], ['a write over TCP -> an answer', 'a write over TCP -> cut']]);
});

test('a poll is folded away in the timeline, and lets a run settle', async () => {
  const [kafka, port] = [await cluster(), await listening(http.createServer((_request, response) => response.end()))];
  kafka.run(async () => {
    for (;;) await fetch(`http://127.0.0.1:${port}/beat?at=${Date.now()}`, { method: 'POST' }).then(() => sleep(1000));
  });
  await kafka.settle();
  expect(kafka.timeline()).toMatch(/POST \/beat -> 200 \(2 times.*\n.*idle: .* \d+ repeated calls/);
});

test('writes that are paced are work, and one that looks like no other always is', async () => {
  const [kafka, port] = [await cluster(), await listening(http.createServer((_request, response) => response.end()))];
  const pay = (account, headers) =>
    fetch(`http://127.0.0.1:${port}/transfers`, { method: 'POST', headers, body: JSON.stringify({ account }) });
  const app = kafka.run(async () => {
    for (let account = 1; account <= 12; account++)
      await pay(account, { 'idempotency-key': account }).then(() => sleep(100));
    await pay(0, {});
  });
  await app.result();
  const isPoll = kafka.history().flatMap(({ change, idle = false }) => (change === 'sent' ? idle : []));
  expect(isPoll).toEqual([...Array(10).fill(false), true, true, false]);
});

test.for([
  [(kafka) => kafka.onRequest('postgresql'), /Did you mean 'postgres'/],
  [(kafka) => kafka.onRequest('http', { url: '/a' }), /url.*there is no such key.*method, path, host/],
  [(kafka) => kafka.onRequest('redis', { key: 5 }), /key.*expected text or a RegExp/],
  [(kafka) => kafka.onRequest('postgres', /insert/), /expected an object with any of statement/],
  [(kafka) => kafka.onRequest('postgres').fail(40001), /SQLSTATE as text/],
  [(kafka) => kafka.onRequest('http').fail(200), /status from 400 to 599/],
  [(kafka) => kafka.onRequest('tcp').fail(500), /Use disconnect\(\)/],
])('a rule that cannot work is refused: %#', async ([make, message]) => {
  const kafka = await cluster();
  expect(() => make(kafka)).toThrow(message);
});

test('a rule that never fired names what came close', async () => {
  const [kafka, port] = [await cluster(), await listening(http.createServer((_request, response) => response.end()))];
  kafka.onRequest('http', { path: '/charge' }).crash();
  await kafka.run(() => fetch(`http://127.0.0.1:${port}/charges`), { name: 'app' }).result();
  await expect(kafka.stop()).rejects.toThrow("GET /charges from app: its path does not match '/charge'");
});
