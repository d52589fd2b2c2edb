import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import sinon from 'sinon';
import { describe, expect, onTestFinished, test } from 'vitest';
import { crashPoint } from '../../src/index.js';
import { cluster, kafkajs, keysOf, sleep } from './support/cluster.js';
import { listening, textOf } from './support/servers.js';

const serve = (port, handle) => () => void http.createServer(handle).listen(port, '127.0.0.1');
const textAt = async (app, path = '/') => (await app.fetch(path)).text();

async function freePort() {
  const server = http.createServer();
  const port = await listening(server);
  await once(server.close(), 'close');
  return port;
}

describe('app.fetch', () => {
  test('waits for the server, and lets the clock move until the body is whole', async () => {
    const kafka = await cluster({ now: 0 });
    const app = kafka.run(async () => {
      await sleep(5000);
      serve(0, async (request, response) => {
        response.writeHead(201, { 'x-method': request.method }).write(`${request.url} ${await textOf(request)}`);
        await sleep(60_000);
        response.end(` at ${Date.now()}`);
      })();
      setInterval(() => {}, 7);
    });
    const response = await app.fetch('/orders?a=1', { method: 'POST', body: 'five' });
    expect([response.status, response.headers.get('x-method')]).toEqual([201, 'POST']);
    expect([await response.text(), kafka.clock.now()]).toEqual(['/orders?a=1 five at 65000', 65_000]);
  });

  test("works under sinon's fake timers", async () => {
    const clock = sinon.useFakeTimers();
    onTestFinished(() => void clock.restore());
    expect(await textAt((await cluster()).run(serve(0, (_request, response) => response.end('ok'))))).toBe('ok');
  });

  test('lets the handler talk to Kafka', async () => {
    const kafka = await cluster({ topics: { orders: {} } });
    const app = kafka.run(async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      const send = (key) => producer.send({ topic: 'orders', messages: [{ key, value: '' }] });
      serve(0, (request, response) => send(request.url).then(() => response.end('sent')))();
    });
    expect([await textAt(app, '/a'), await keysOf(kafka.topic('orders'))]).toEqual(['sent', ['/a']]);
  });

  test.for([
    ['crashed during GET /pay', () => crashPoint('paying')],
    ['threw during GET /pay: boom', () => Promise.reject(new Error('boom'))],
    ['exited during GET /pay', (_request, response) => response.write('half', () => process.exit(0))],
  ])('says that the app %s', async ([message, handle]) => {
    const kafka = await cluster();
    kafka.onPoint('paying').crash();
    const app = kafka.run(serve(0, handle), { name: 'billing' });
    await expect(app.fetch('/pay')).rejects.toThrow(`billing ${message}`);
    await expect(app.fetch('/pay')).rejects.toThrow(/billing \w+ before GET \/pay/);
  });

  test('chooses among several servers by the port, or by PORT', async () => {
    const kafka = await cluster();
    const ports = [await freePort(), await freePort()];
    const app = () => {
      for (const port of ports) serve(port, (_request, response) => response.end(String(port)))();
    };
    const [plain, withPort] = [kafka.run(app), kafka.run(app, { env: { PORT: String(ports[1]) } })];
    for (const one of [plain, withPort]) {
      for (const port of ports) expect(await textAt(one, `http://localhost:${port}/`)).toBe(String(port));
    }
    expect(await textAt(withPort)).toBe(String(ports[1]));
    await expect(plain.fetch('/')).rejects.toThrow(/listens on ports \d+ and \d+\. Say which/);
  });

  test('refuses what is no path, an app that never listens, and a child in real time', async () => {
    const kafka = await cluster();
    const app = kafka.run(() => void setInterval(() => {}, 60_000));
    for (const path of ['orders', 'http://shop.test/', undefined])
      await expect(app.fetch(path)).rejects.toThrow('"path"');
    await expect(app.fetch('/orders')).rejects.toThrow('waiting for app to listen, for GET /orders');
    const env = { KAFKA_DOUBLE_CHILD_CLOCK: 'off' };
    await expect(kafka.spawn(process.execPath, ['-e', ''], { env }).fetch('/')).rejects.toThrow(
      'kafka.wait(fetch(url))',
    );
  });
});

describe('a port', () => {
  const named = (port) => async () => {
    const server = http.createServer(async (request, response) => {
      const own = request.url === '/self' && (await (await fetch(`http://127.0.0.1:${port}/`)).text());
      response.end(own || `${process.env.NAME} ${server.address().port}`);
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
  };

  test('is each instance’s own, also across a restart', async () => {
    const [kafka, port] = [await cluster(), await freePort()];
    const apps = ['a', 'b'].map((NAME) => kafka.run(named(port), { env: { NAME } }));
    const answers = (path) => Promise.all(apps.map((app) => textAt(app, path)));
    expect(await answers('/')).toEqual([`a ${port}`, `b ${port}`]);
    await apps[0].crash();
    expect(await (await kafka.wait(fetch(`http://127.0.0.1:${port}`))).text()).toBe(`b ${port}`);
    await apps[0].restart();
    expect(await answers('/self')).toEqual([`a ${port}`, `b ${port}`]);
  });

  test.for([
    ['fetch', async (url) => (await fetch(url)).text()],
    ['node:http', async (url) => textOf((await once(http.get(url), 'response'))[0])],
  ])('leads each instance to itself, though they share the pool of %s', async ([, get]) => {
    const [kafka, port] = [await cluster(), await freePort()];
    const callSelf = () => named(port)().then(() => get(`http://127.0.0.1:${port}/`));
    for (const NAME of ['a', 'b', 'c'])
      expect(await kafka.run(callSelf, { env: { NAME } }).result()).toBe(`${NAME} ${port}`);
  });

  test('is still refused to a process that listens there already', async () => {
    const [kafka, port] = [await cluster(), await freePort()];
    await expect(kafka.run(() => named(port)().then(named(port))).result()).rejects.toThrow('EADDRINUSE');
  });
});

describe("another process's server answers on the cluster's clock", () => {
  test.for([
    ['HTTP/1.1', http, async (url) => (await fetch(url)).text()],
    ['HTTP/2', http2, (url) => textOf(http2.connect(url).request().end())],
  ])('over %s', async ([, protocol, call]) => {
    const kafka = await cluster({ now: 0 });
    // Node may leave the context of a tick that throws in force, and an HTTP/2 server's streams have none of their own.
    const thrower = kafka.run(() => new Promise(() => process.nextTick(() => JSON.parse('{'))));
    await expect(thrower.result()).rejects.toThrow('JSON');
    const pricing = kafka.run(async () => {
      const server = protocol.createServer((_request, response) => sleep(3_000_000).then(() => response.end('5')));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      setInterval(() => {}, 70_000);
      return `http://127.0.0.1:${server.address().port}`;
    });
    const url = await pricing.result();
    const app = kafka.run(async () => [await call(url), Date.now()]);
    expect(await app.result({ timeout: '1h' })).toEqual(['5', 3_000_001]);
  });
});

describe("a check that asks the app's server", () => {
  const job = () => {
    let status = 'pending';
    setTimeout(() => (status = 'done'), 300_000);
    setInterval(() => {}, 100);
    serve(0, (_request, response) => response.end(status))();
  };

  test('lets its timers fire', async () => {
    const kafka = await cluster();
    const app = kafka.run(job);
    expect(await kafka.until(async () => (await textAt(app)) === 'done')).toBe(true);
  });

  test('ends at its timeout, after few calls', async () => {
    const kafka = await cluster({ now: 0 });
    const port = await freePort();
    let calls = 0;
    kafka.run(() => setInterval(() => {}, 100) && serve(port, (_request, response) => response.end(String(++calls)))());
    const check = async () => (await (await fetch(`http://127.0.0.1:${port}`)).text()) === 'done';
    await expect(kafka.until(check, { timeout: '10m' })).rejects.toThrow('after 10m of cluster time');
    expect(calls).toBeLessThan(200);
  });
});
