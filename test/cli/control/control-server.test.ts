import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { controlled } from '../support/run-command.js';

/** Unlike fetch, this sends any header. */
async function send({ urls }, path, { body, ...options }) {
  const [response] = await once(request(urls.control + path, { agent: false, ...options }).end(body), 'response');
  return { status: response.statusCode, headers: response.headers, ...(await json(response)) };
}

test('no route that was released has gone', async () => {
  const { get, brokers } = await controlled();
  const actions = ['stop', 'crash', 'restart', 'isolate', 'stall-replication', 'heal'];
  const released = [
    ...['', '/faults', '/faults/:id', '/brokers', '/brokers/:id', '/clock', '/history', '/timeline'].map(
      (path) => `GET /v1${path}`,
    ),
    ...['faults', 'faults/:id/reached', 'faults/:id/release', 'clock/advance'].map((path) => `POST /v1/${path}`),
    ...actions.map((action) => `POST /v1/brokers/:id/${action}`),
    ...['POST /v1/controller/stop', 'POST /v1/controller/restart', 'DELETE /v1/faults', 'DELETE /v1/faults/:id'],
  ];
  expect(await get('/v1')).toMatchObject({ bootstrap: brokers[0], routes: expect.arrayContaining(released) });
});

test.for([
  { origin: 'https://example.com' },
  { origin: 'http://localhost:3000' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { 'sec-fetch-site': 'same-site' },
  { host: 'example.com' },
  { host: 'localhost.example.com:80' },
  { host: '127.0.0.1.example.com' },
])('a request with %j is refused, and does nothing', async (headers) => {
  const server = await controlled();
  for (const [method, path] of [
    ['POST', '/v1/brokers/1/crash'],
    ['OPTIONS', '/v1/faults'],
    ['GET', '/v1/history'],
  ]) {
    const answer = await send(server, path, { method, headers });
    expect(answer).toMatchObject({ status: 403, error: { code: 'forbidden' } });
    expect(answer.headers).not.toHaveProperty('access-control-allow-origin');
  }
  expect((await server.get('/v1/brokers/1')).running).toBe(true);
});

test('its own names are served, and so is an address that was typed into a browser', async () => {
  const server = await controlled('--advertise', 'kafka:19092');
  for (const host of ['LOCALHOST:1', '[::1]:1', '127.0.0.1', 'kafka:8080']) {
    expect((await send(server, '/v1/clock', { headers: { host, 'sec-fetch-site': 'none' } })).status).toBe(200);
  }
});

test.for([
  ['JSON that is cut short', '{"by":', 400, 'The body is not JSON'],
  ['a form', 'by=5s', 400, 'The body is not JSON'],
  ['bytes that are not UTF-8', Buffer.from('{"by":"\xff"}', 'latin1'), 400, 'The body is not JSON in UTF-8'],
  ['a list', '[]', 400, 'must be a JSON object'],
  ['null', 'null', 400, 'must be a JSON object'],
  ['a misspelt field', '{"bye":1}', 400, 'bye: POST /v1/clock/advance takes only by, in its JSON body.'],
  ['a missing field', '', 400, 'by: expected milliseconds'],
  ['one byte too many', '{"by":1}'.padEnd(65_537), 413, 'A body may have 65536 bytes at most.'],
  ['megabytes', '{"by":1}'.padEnd(5_000_000), 413, 'A body may have 65536 bytes at most.'],
])('a body of %s is refused', async ([, body, status, message]) => {
  const server = await controlled('--clock', 'manual');
  const before = await server.get('/v1/clock');
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const answer = await send(server, '/v1/clock/advance', { method: 'POST', headers, body });
    expect(answer).toMatchObject({ status, error: { message: expect.stringContaining(message) } });
  }
  expect(await server.get('/v1/clock')).toEqual(before);
});

test('a body may be as long as the limit, and have a BOM', async () => {
  const body = '\ufeff{"by":1}'.padEnd(65_534);
  expect(
    (await send(await controlled('--clock', 'manual'), '/v1/clock/advance', { method: 'POST', body })).status,
  ).toBe(200);
});

test.for([
  ['GET', '/faults', 404, 'There is no route /faults. Did you mean /v1/faults?'],
  ['POST', '/v1/broker/1/crash', 404, 'Did you mean /v1/brokers/:id/crash?'],
  ['GET', '/nothing/like/%zz/it', 404, 'GET /v1 lists the routes.'],
  ['GET', '/v1/brokers/1/crash', 405, '/v1/brokers/1/crash takes POST, not GET.'],
  ['POST', '/v1/brokers/1/isolate?from=clients', 400, 'takes only from, in its JSON body.'],
  ['GET', '/v1/history?api=Fetch&api=Produce', 400, 'api: it is given twice.'],
])('%s %s gets %i', async ([method, path, status, message]) => {
  const answer = await send(await controlled(), path, { method });
  expect(answer).toMatchObject({ status, error: { message: expect.stringContaining(message) } });
});

test('what is not HTTP gets an answer, and a body that is cut short does nothing', async () => {
  const server = await controlled();
  const say = (bytes) => text(connect(Number(new URL(server.urls.control).port), '127.0.0.1').end(bytes));
  expect(await say('\0\0\0\x0a\0\x12')).toContain('This is the control port, and it cannot read that as HTTP');
  await say('POST /v1/brokers/1/crash HTTP/1.1\r\nhost: localhost\r\ncontent-length: 10\r\n\r\n{}');
  expect((await server.get('/v1/brokers/1')).running).toBe(true);
});
