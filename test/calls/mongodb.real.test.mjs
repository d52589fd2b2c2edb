import { MongoClient } from 'mongodb';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { cluster, sleep } from '../api/support/cluster.js';
import { byteByByte, callsIn } from './support/calls.js';
import { startMongodb } from './support/servers.js';

let server;
let own;
const open = (port = server.port) => new MongoClient(`mongodb://127.0.0.1:${port}/shop?directConnection=true`);

beforeAll(async () => {
  server = await startMongodb();
  own = open();
  return () => own.close().then(server.stop);
});
beforeEach(() => own.db().collection('invoices').deleteMany());

async function work(port) {
  const invoices = open(port).db().collection('invoices');
  await invoices.insertOne({ _id: 'a' });
  await sleep(300_000);
  await invoices.insertOne({ _id: 'b' });
  return invoices.find().toArray();
}

test.for([
  ['as they come', async () => server.port],
  ['split at every byte', () => byteByByte(server.port)],
])('each command is a call, with answers %s, and its monitor lets time skip', async ([, reach]) => {
  const [kafka, port] = [await cluster({ target: 'double' }), await reach()];
  expect(await kafka.run(() => work(port)).result()).toEqual([{ _id: 'a' }, { _id: 'b' }]);
  expect(callsIn(kafka).map((call) => call.split(' ->')[0])).toEqual([
    'insert invoices',
    'insert invoices',
    'find invoices',
  ]);
});

test.for([
  ['onRequest', 1],
  ['onResponse', 2],
])('a crash %s of the second insert leaves %i', async ([phase, left]) => {
  const kafka = await cluster({ target: 'double' });
  const crash = kafka[phase]('mongodb', { command: 'insert', collection: 'invoices', skip: 1 }).crash();
  kafka.run(() => work());
  await crash.reached();
  expect(await own.db().collection('invoices').countDocuments()).toBe(left);
});
