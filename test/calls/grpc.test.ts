import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { expect, onTestFinished, test } from 'vitest';
import { cluster } from '../api/support/cluster.js';
import { project } from '../sim/loader/support.mjs';
import { byteByByte, callsIn, settled } from './support/calls.js';

const method = (name, requestStream, responseStream) => ({
  path: `/shop.Payments/${name}`,
  requestStream,
  responseStream,
  requestSerialize: Buffer.from,
  responseSerialize: Buffer.from,
  requestDeserialize: String,
  responseDeserialize: String,
});
const SERVICE = { charge: method('Charge', false, false), echo: method('Echo', true, true) };
const Client = grpc.makeGenericClientConstructor(SERVICE, 'Payments');

async function start(reach = async (port) => port) {
  const charged = [];
  const server = new grpc.Server();
  onTestFinished(() => server.forceShutdown());
  server.addService(SERVICE, {
    charge: ({ request }, done) => done(null, `paid ${charged.push(request)}`),
    echo: (call) => call.on('data', (text) => call.write(text)).on('end', () => call.end()),
  });
  const port = await reach(
    await promisify(server.bindAsync).call(server, '127.0.0.1:0', grpc.ServerCredentials.createInsecure()),
  );
  const open = () =>
    new Client(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  const chargeTwice = async () => {
    const client = open();
    const charge = (order) => settled(promisify(client.charge).call(client, order, { deadline: Date.now() + 60_000 }));
    return [await charge('a'), await charge('b')];
  };
  return { kafka: await cluster(), charged, port, open, chargeTwice };
}

test.for([['as it comes'], ['split at every byte', byteByByte]])(
  'a method is a call, with its answer %s',
  async ([, reach]) => {
    const { kafka, chargeTwice } = await start(reach);
    expect(await kafka.run(chargeTwice).result()).toEqual(['paid 1', 'paid 2']);
    expect(callsIn(kafka)).toEqual(['gRPC shop.Payments/Charge -> OK', 'gRPC shop.Payments/Charge -> OK']);
  },
);

test.for([
  ['onRequest', (fault) => fault.fail('UNAVAILABLE'), grpc.status.UNAVAILABLE, ['b']],
  ['onResponse', (fault) => fault.fail('DEADLINE_EXCEEDED'), grpc.status.DEADLINE_EXCEEDED, ['a', 'b']],
  ['onResponse', (fault) => fault.disconnect(), grpc.status.UNAVAILABLE, ['a', 'b']],
  ['onRequest', (fault) => fault.drop(), grpc.status.DEADLINE_EXCEEDED, ['b']],
])('a rule %s gives the client its own error: %#', async ([phase, strike, code, expected]) => {
  const { kafka, chargeTwice, charged } = await start();
  strike(kafka[phase]('http', { path: '/shop.Payments/Charge' }));
  expect([(await kafka.run(chargeTwice).result())[0], charged]).toEqual([`failed: ${code}`, expected]);
});

test('a service that has crashed at a call works after its restart', async () => {
  const { kafka, port, charged } = await start();
  const main = `
    import grpc from '@grpc/grpc-js';
    const client = new grpc.Client('127.0.0.1:${port}', grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
    export const answers = [];
    for (const order of ['a', 'b']) {
      const [error, answer] = await new Promise((resolve) =>
        client.makeUnaryRequest('/shop.Payments/Charge', Buffer.from, String, order, (...both) => resolve(both)));
      if (error) throw error;
      answers.push(answer);
    }`;
  const crash = kafka.onResponse('http').crash();
  const app = kafka.run(join(project({ 'main.mjs': main }, ['@grpc/grpc-js']), 'main.mjs'));
  await crash.reached();
  await app.restart();
  expect([(await app.result()).answers, charged]).toEqual([
    ['paid 2', 'paid 3'],
    ['a', 'a', 'b'],
  ]);
});

test('a stream in both directions works', async () => {
  const { kafka, open } = await start();
  const app = kafka.run(async () => {
    const call = open().echo();
    const heard = [];
    for (const text of ['a', 'b']) heard.push(...(await once(call, call.write(text) && 'data')));
    await once(call.end().resume(), 'end');
    return heard;
  });
  expect(await app.result()).toEqual(['a', 'b']);
});
