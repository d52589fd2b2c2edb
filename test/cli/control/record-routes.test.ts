import { Kafka } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { dial } from '../support/clients.js';
import { controlled } from '../support/run-command.js';

const RECORDS = '/v1/topics/orders/records';
const refusal = (status, message) => ({ status, error: { message: expect.stringContaining(message) } });

async function produce(address, key) {
  const { call } = await dial(address);
  const records = [buildBatch([{ timestamp: Date.now(), key: Buffer.from(key), value: Buffer.from('b') }]).bytes];
  const request = { acks: 1, topicData: [{ name: 'orders', partitionData: [{ records }] }] };
  return (await call('Produce', request, 9)).responses[0].partitionResponses[0].errorCode;
}

test('records are appended and read, as text and as bytes', async () => {
  const { post, get } = await controlled();
  const records = [{ key: 'é', value: { total: 5 }, headers: { from: 'web' }, partition: null }, { value: null }];
  expect(await post(RECORDS, { records })).toEqual({ status: 201, appended: 2 });
  await post(RECORDS, { records: [{ value: '/wA=' }], encoding: 'base64' });
  expect((await get(RECORDS)).records.slice(0, 2)).toMatchObject([
    { offset: 0, key: 'é', value: '{"total":5}', headers: [['from', 'web']] },
    { offset: 1, key: null, value: null, headers: [] },
  ]);
  expect((await get(`${RECORDS}?encoding=base64`)).records[2]).toMatchObject({ value: '/wA=' });
});

test('a bad record is refused, and none is written', async () => {
  const { post, get } = await controlled('--topic', 'orders');
  expect(await post(RECORDS, {})).toMatchObject(refusal(400, 'records: expected a list'));
  expect(await post(RECORDS, { records: [{ value: 1 }, { key: 'a' }] })).toMatchObject(
    refusal(400, 'records[1].value'),
  );
  expect(await post(RECORDS, { records: [{ value: 'a b' }], encoding: 'base64' })).toMatchObject(
    refusal(400, 'base64'),
  );
  expect(await get(RECORDS)).toEqual({ status: 200, records: [] });
  expect(await get('/v1/topics/order/records')).toMatchObject(refusal(404, 'The topics are: orders.'));
});

test("a group's lag is what lies past its offsets", async () => {
  const { post, get, brokers } = await controlled();
  await post(RECORDS, { records: [{ value: 1 }, { value: 2 }, { value: 3 }] });
  const admin = new Kafka({ brokers, logLevel: 0 }).admin();
  onTestFinished(() => admin.disconnect());
  await admin.setOffsets({ groupId: 'a/b', topic: 'orders', partitions: [{ partition: 0, offset: '1' }] });
  expect(await get('/v1/groups/a%2Fb/lag')).toEqual({ status: 200, lag: 2, offsets: { orders: { 0: 1 } } });
  expect(await get('/v1/groups/other/lag')).toMatchObject(refusal(404, 'does not exist'));
});

test('the anomaly check finds a write that a power cut has lost', async () => {
  const { post, get, brokers } = await controlled('--topic', 'orders', '--clock', 'manual');
  expect(await get('/v1/anomalies')).toMatchObject(refusal(409, 'Nothing was ever written'));
  await produce(brokers[0], 'a');
  expect(await get('/v1/anomalies')).toEqual({ status: 200, anomalies: [] });
  await post('/v1/brokers/1/crash', { loseUnflushed: true });
  await post('/v1/brokers/1/restart');
  expect((await get('/v1/anomalies')).anomalies).toEqual([
    { kind: 'lost-write', message: expect.stringContaining('key=a') },
  ]);
});

test('a reset leaves the addresses and the topics of the flags, and nothing else', async () => {
  const { post, get, brokers, urls } = await controlled('--topic', 'orders', '--brokers', '2', '--registry-port', '0');
  await post(RECORDS, { records: [{ value: 1 }] });
  await post('/v1/topics/other/records', { records: [{ value: 1 }] });
  await post('/v1/faults', { on: 'request', api: 'Produce', action: 'drop' });
  const headers = { 'content-type': 'application/json', connection: 'close' };
  await fetch(`${urls.registry}/subjects/a/versions`, { method: 'POST', headers, body: '{"schema":"\\"int\\""}' });
  expect(await post('/v1/reset')).toMatchObject({ status: 200, bootstrap: brokers.join(',') });
  expect([await get(RECORDS), await get('/v1/faults'), await get('/v1/topics/other/records')]).toMatchObject([
    { records: [] },
    { faults: [] },
    { status: 404 },
  ]);
  expect(await (await fetch(`${urls.registry}/subjects`)).json()).toEqual([]);
});

test('a fault matches by key', async () => {
  const { post, brokers } = await controlled('--topic', 'orders');
  const fault = { on: 'request', api: 'Produce', match: { key: 'b' }, action: 'fail', error: 'NOT_ENOUGH_REPLICAS' };
  await post('/v1/faults', fault);
  expect([await produce(brokers[0], 'a'), await produce(brokers[0], 'b')]).toEqual([0, Errors.NOT_ENOUGH_REPLICAS]);
  expect(await post('/v1/faults', { ...fault, api: 'Fetch' })).toMatchObject(refusal(400, 'key: it does not apply'));
});

test('a broker is restarted at once after its crash, on the real clock', async () => {
  const { post } = await controlled();
  await post('/v1/brokers/1/crash');
  expect(await post('/v1/brokers/1/restart')).toMatchObject({ status: 200, running: true });
});
