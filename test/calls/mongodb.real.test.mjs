import { MongoClient } from 'mongodb';
import { beforeAll, expect, test } from 'vitest';
import { cluster, sleep } from '../api/support/cluster.js';
import { byteByByte, callsIn } from './support/calls.js';
import { startMongodb } from './support/servers.js';

let server;
let own;
const open = (port = server.port) => new MongoClient(`mongodb://127.0.0.1:${port}/?directConnection=true`);

beforeAll(async () => {
  server = await startMongodb();
  own = open();
  return () => own.close().then(server.stop);
});

/** The tests wait for the monitor most of the time, so they run side by side, each on a database of its own. */
async function start({ task, onTestFinished }) {
  const kafka = await cluster({ target: 'double' }, onTestFinished);
  return { kafka, database: `shop${task.id}` };
}

async function work(database, port) {
  const invoices = open(port).db(database).collection('invoices');
  await invoices.insertOne({ _id: 'a' });
  await sleep(300_000);
  await invoices.insertOne({ _id: 'b' });
  return invoices.find().toArray();
}

test.concurrent.for([
  ['as they come', async () => server.port],
  ['split at every byte', (whenFinished) => byteByByte(server.port, whenFinished)],
])(
  'each command is a call, with answers %s, and its monitor lets time skip',
  async ([, reach], { task, onTestFinished }) => {
    const [{ kafka, database }, port] = [await start({ task, onTestFinished }), await reach(onTestFinished)];
    expect(await kafka.run(() => work(database, port)).result()).toEqual([{ _id: 'a' }, { _id: 'b' }]);
    expect(callsIn(kafka).map((call) => call.split(' ->')[0])).toEqual([
      'insert invoices',
      'insert invoices',
      'find invoices',
    ]);
  },
);

test.concurrent.for([
  ['onRequest', 1],
  ['onResponse', 2],
])('a crash %s of the second insert leaves %i', async ([phase, left], { task, onTestFinished }) => {
  const { kafka, database } = await start({ task, onTestFinished });
  const crash = kafka[phase]('mongodb', { command: 'insert', collection: 'invoices', skip: 1 }).crash();
  kafka.run(() => work(database));
  await crash.reached();
  expect(await own.db(database).collection('invoices').countDocuments()).toBe(left);
});
