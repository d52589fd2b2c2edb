import { once } from 'node:events';
import http from 'node:http';
import { connect, createServer } from 'node:net';
import nock from 'nock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { crashPoint } from '../../src/index.js';
import { cluster, sleep } from './support/cluster.js';
import { listening } from './support/servers.js';

const START = Date.UTC(2030, 0, 1);
const OPTIONS = { now: START };

/** Echoes each line, and notes what it heard. */
async function database() {
  const heard = [];
  const port = await listening(
    createServer((socket) => {
      socket.on('data', (line) => heard.push(String(line)) && socket.write(line));
      socket.on('error', () => {}).on('close', () => heard.push('closed'));
    }),
  );
  return { heard, open: () => connect(port, '127.0.0.1') };
}

function query(socket, text) {
  socket.write(text);
  return once(socket, 'data');
}

describe('a real socket', () => {
  test('holds time until it is answered', async () => {
    const [kafka, { open }] = [await cluster(OPTIONS), await database()];
    kafka.run(() => void setInterval(() => {}, 7));
    const app = kafka.run(async () => {
      const socket = open();
      for (const text of ['one', 'two', 'three']) await query(socket, text);
      return Date.now();
    });
    // Each answer takes a millisecond, as one of Kafka's does.
    expect(await app.result()).toBe(START + 3);
  });

  test('closes with a crash, and its answer wakes nobody', async () => {
    const [kafka, { heard, open }] = [await cluster(OPTIONS), await database()];
    const seen = [];
    const rule = kafka.onPoint('asked').crash();
    kafka.run(async () => {
      const socket = open();
      await query(socket, 'first');
      query(socket, 'second')
        .then(() => query(socket, 'third'))
        .finally(() => seen.push('finally'));
      await crashPoint('asked');
    });
    await rule.reached();
    await kafka.until(() => heard.includes('closed'));
    expect([heard, seen]).toEqual([['first', 'second', 'closed'], []]);
  });

  test('of an earlier run cannot be used by the next', async () => {
    const [kafka, { open }] = [await cluster(OPTIONS), await database()];
    let pooled;
    const app = kafka.run(function useThePool() {
      pooled ??= open();
      return query(pooled, 'hello');
    });
    await app.result();
    await app.crash();
    await app.restart();
    await expect(app.result()).rejects.toThrow(/its own earlier run[\s\S]*useThePool/);
  });

  test('in the keep-alive pool of fetch is replaced after a crash', async () => {
    const kafka = await cluster(OPTIONS);
    const port = await listening(http.createServer((_request, response) => response.end('ok')));
    const app = kafka.run(async () => {
      setInterval(() => {}, 1000);
      return (await fetch(`http://127.0.0.1:${port}`)).text();
    });
    for (let run = 0; run < 3; run++) {
      expect(await app.result()).toBe('ok');
      await app.crash();
      await app.restart();
    }
  });
});

describe("an app's own server", () => {
  const serve = (port) => async () => {
    const server = http.createServer((_request, response) =>
      sleep(60_000).then(() => response.end(String(Date.now()))),
    );
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server.address().port;
  };

  test("answers on the cluster's clock", async () => {
    const kafka = await cluster({ now: START });
    const port = await kafka.run(serve(0)).result();
    const answer = await kafka.wait(fetch(`http://127.0.0.1:${port}`).then((response) => response.text()));
    expect(Number(answer)).toBe(START + 60_000);
  });

  test('frees its port with a crash', async () => {
    const kafka = await cluster();
    const first = kafka.run(serve(0));
    const port = await first.result();
    await first.crash();
    expect(await kafka.run(serve(port)).result()).toBe(port);
  });
});

describe.for([
  ['fetch', async (url) => (await fetch(url)).status],
  ['http.get', (url) => new Promise((resolve) => http.get(url, (response) => resolve(response.resume().statusCode)))],
])('nock, called with %s', ([, call]) => {
  function payments() {
    const charges = [];
    nock.disableNetConnect();
    nock('http://payments.test')
      .persist()
      .get('/charge')
      .delay(20_000)
      .reply(() => [201, String(charges.push('charge'))]);
    onTestFinished(() => {
      nock.cleanAll();
      nock.enableNetConnect();
    });
    return charges;
  }

  test("delays on the cluster's clock", async () => {
    const kafka = await cluster({ now: START });
    payments();
    const app = kafka.run(async () => [
      await call('http://payments.test/charge'),
      Math.floor((Date.now() - START) / 1000),
    ]);
    expect(await app.result()).toEqual([201, 20]);
  });

  test('stops when the process crashes', async () => {
    const kafka = await cluster();
    const charges = payments();
    const app = kafka.run(async () => {
      for (;;) await call('http://payments.test/charge');
    });
    await kafka.clock.advance('30s');
    await app.crash();
    await kafka.clock.advance('5m');
    expect(charges).toHaveLength(2);
  });
});
