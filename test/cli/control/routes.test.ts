import { describe, expect, test, vi } from 'vitest';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { dial } from '../support/clients.js';
import { controlled } from '../support/run-command.js';

const ON_PRODUCE = { on: 'request', api: 'Produce' };
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
const refusal = (status, message) => ({ status, error: { message: expect.stringContaining(message) } });

async function start(...flags) {
  const server = await controlled('--topic', 'orders', ...flags);
  const { call } = await dial(server.brokers[0]);
  const produce = async () => {
    const records = [buildBatch([{ timestamp: Date.now(), key: Buffer.from('a'), value: Buffer.from('b') }]).bytes];
    const request = { acks: 1, topicData: [{ name: 'orders', partitionData: [{ records }] }] };
    return (await call('Produce', request, 9)).responses[0].partitionResponses[0];
  };
  return { ...server, call, produce };
}

describe('faults', () => {
  test('one fails what matches as often as it says, and counts', async () => {
    const { post, get, produce } = await start();
    const fault = { ...ON_PRODUCE, match: { topic: 'orders', skip: 1 }, action: 'fail', error: 'NOT_ENOUGH_REPLICAS' };
    expect(await post('/v1/faults', { ...fault, by: null })).toMatchObject({
      status: 201,
      id: 1,
      hits: 0,
      armed: true,
    });
    const codes = [await produce(), await produce(), await produce()].map(({ errorCode }) => errorCode);
    expect(codes).toEqual([0, Errors.NOT_ENOUGH_REPLICAS, 0]);
    expect(await get('/v1/faults')).toEqual({
      status: 200,
      faults: [{ id: 1, ...fault, hits: 1, armed: false, problem: null }],
    });
  });

  test('one on responses lets the write happen, always, until it is deleted', async () => {
    const { post, get, remove, produce } = await start();
    const fault = {
      on: 'response',
      api: 'Produce',
      match: { times: 'always' },
      action: 'fail',
      error: 'REQUEST_TIMED_OUT',
    };
    await post('/v1/faults', fault);
    await produce();
    await produce();
    expect(await remove('/v1/faults/1')).toMatchObject({ hits: 2, armed: false });
    expect(await produce()).toMatchObject({ errorCode: 0, baseOffset: 2 });
    expect(await get('/v1/faults/1')).toMatchObject(refusal(404, 'There is no fault 1.'));
  });

  test.for([
    [{}, 0],
    [{ fail: 'NOT_LEADER_OR_FOLLOWER' }, Errors.NOT_LEADER_OR_FOLLOWER],
  ])('a hold is reached, and released with %j', async ([release, errorCode]) => {
    const { post, get, produce } = await start('--clock', 'manual');
    const before = await get('/v1/clock');
    await post('/v1/faults', { ...ON_PRODUCE, action: 'hold' });
    expect(await post('/v1/faults/1/release')).toMatchObject(refusal(409, 'holds nothing yet'));
    const [reached, produced] = [post('/v1/faults/1/reached'), produce()];
    expect(await reached).toMatchObject({ status: 200, hits: 1 });
    expect((await get('/v1/history?api=Produce')).events.map(({ type }) => type)).toEqual(['request']);
    expect(await get('/v1/clock')).toEqual(before);
    await post('/v1/faults/1/release', release);
    expect(await produced).toMatchObject({ errorCode });
  });

  test('a delay ends when the clock gets there', async () => {
    const { post, get, produce } = await start('--clock', 'manual');
    await post('/v1/faults', { ...ON_PRODUCE, action: 'delay', by: '10m' });
    const produced = produce();
    await post('/v1/faults/1/reached');
    await post('/v1/clock/advance', { by: '5m' });
    expect((await get('/v1/history?api=Produce')).events).toHaveLength(1);
    await post('/v1/clock/advance', { by: '5m' });
    expect(await produced).toMatchObject({ baseOffset: 0 });
  });

  test('one that never fired says why, also as it is deleted', async () => {
    const { post, get, remove, produce } = await start();
    await post('/v1/faults', { ...ON_PRODUCE, match: { topic: 'order' }, action: 'drop' });
    await produce();
    const why = "its topic is 'orders', not 'order'";
    expect(await post('/v1/faults/1/reached', { timeout: 1 })).toMatchObject(refusal(504, why));
    const waiting = post('/v1/faults/1/reached', { timeout: '1h' });
    expect((await remove('/v1/faults')).faults).toMatchObject([{ hits: 0, problem: expect.stringContaining(why) }]);
    expect((await waiting).status).toBe(404);
    expect((await get('/v1/faults')).faults).toEqual([]);
  });

  test.for([
    { ...ON_PRODUCE, action: 'crash', victim: 2 },
    { on: 'step', step: 'metadata', match: { broker: 2 }, action: 'crash' },
  ])('one on a $on crashes a broker', async (fault) => {
    const { post, get, call, produce } = await start('--brokers', '2');
    await post('/v1/faults', fault);
    void (fault.step ? call('Metadata', { topics: [{ name: 'new' }] }) : produce());
    await post('/v1/faults/1/reached');
    expect((await get('/v1/brokers')).brokers.map(({ running }) => running)).toEqual([true, false]);
  });

  test('one that could not work is refused, and arms nothing', async () => {
    const { post, get, produce } = await start();
    for (const [fault, message] of [
      [{ api: 'Produce', action: 'drop' }, "on: expected one of 'request', 'response', 'step'"],
      [{ on: 'request', action: 'drop' }, 'api: expected a name, such as "Produce"'],
      [{ on: 'request', api: 'produce', action: 'drop' }, "Did you mean 'Produce'?"],
      [{ on: 'step', api: 'Produce', action: 'hold' }, 'takes "step" instead'],
      [{ on: 'step', step: 'metadata', action: 'drop' }, "action: expected one of 'hold', 'delay', 'crash'"],
      [{ ...ON_PRODUCE, action: 'constructor' }, 'action: expected one of'],
      [{ ...ON_PRODUCE, action: 'fail' }, 'error: '],
      [{ ...ON_PRODUCE, action: 'fail', error: 'NOT_LEADER' }, 'NOT_LEADER_OR_FOLLOWER'],
      [{ ...ON_PRODUCE, action: 'drop', by: 5 }, 'by: it goes with the action "delay"'],
      [{ ...ON_PRODUCE, action: 'delay', by: 'soon' }, 'by: expected milliseconds'],
      [{ ...ON_PRODUCE, action: 'crash' }, 'victim: expected the id of the broker to crash (1)'],
      [{ ...ON_PRODUCE, action: 'drop', topic: 'orders' }, 'topic: POST /v1/faults takes only on, api, step, match'],
      [{ ...ON_PRODUCE, action: 'drop', match: [] }, 'match: expected an object'],
      [{ ...ON_PRODUCE, action: 'drop', match: { times: 0 } }, 'from 1 up, or "always"'],
      [{ ...ON_PRODUCE, action: 'drop', match: { process: 'app' } }, 'Tell clients apart by clientId.'],
      [{ ...ON_PRODUCE, action: 'drop', match: { group: 'billing' } }, 'it does not apply to Produce requests'],
    ]) {
      expect(await post('/v1/faults', fault)).toMatchObject(refusal(400, message));
    }
    expect([(await get('/v1/faults')).faults, (await produce()).errorCode]).toEqual([[], 0]);
  });
});

describe('brokers', () => {
  test.for([['stop'], ['crash', { loseUnflushed: true }], ['isolate', { from: 'brokers' }]])(
    'after %s one leaves the cluster, and it comes back',
    async ([action, body]) => {
      const { post, call, brokers } = await start('--brokers', '2', '--clock', 'manual');
      const members = async () => {
        await post('/v1/clock/advance', { by: '30s' });
        return (await call('Metadata', {})).brokers.length;
      };
      const running = action === 'isolate';
      expect(await post(`/v1/brokers/2/${action}`, body)).toEqual({ status: 200, id: 2, address: brokers[1], running });
      expect(await members()).toBe(1);
      expect((await post(`/v1/brokers/2/${running ? 'heal' : 'restart'}`)).running).toBe(true);
      expect(await members()).toBe(2);
    },
  );

  test('what cannot be done is refused', async () => {
    const { post } = await start();
    expect(await post('/v1/brokers/2/stop')).toMatchObject(refusal(404, 'There is no broker 2. The ids are 1.'));
    expect(await post('/v1/brokers/1/restart')).toMatchObject(refusal(409, 'Broker 1 is running.'));
    expect(await post('/v1/brokers/1/crash', { loseUnflushed: 'yes' })).toMatchObject(refusal(400, 'loseUnflushed'));
  });

  test('each action is in the history', async () => {
    const { post, get } = await start();
    for (const path of ['brokers/1/stall-replication', 'controller/stop', 'controller/restart'])
      await post(`/v1/${path}`);
    const changes = (await get('/v1/history')).events.flatMap(({ machine, change }) =>
      machine ? `${machine} ${change}` : [],
    );
    expect(changes).toEqual(['1 stalled', 'controller stopped', 'controller restarted']);
  });
});

describe('the clock', () => {
  test('a manual one moves by what it is told', async () => {
    const { get, post } = await start('--clock', 'manual');
    const { now } = await get('/v1/clock');
    expect(await post('/v1/clock/advance', { by: '2h' })).toEqual({
      status: 200,
      kind: 'manual',
      now: now + 7_200_000,
    });
    expect(await post('/v1/clock/advance', { by: 1e300 })).toMatchObject(refusal(400, 'past the last date'));
  });

  test('a real one cannot be moved, and retention acts on it', async () => {
    const settings = ['log.retention.ms=1', 'log.retention.check.interval.ms=10', 'log.initial.task.delay.ms=0'];
    const { post, produce } = await start(...settings.flatMap((setting) => ['--config', setting]));
    expect(await post('/v1/clock/advance', { by: 1 })).toMatchObject(refusal(409, 'Start serve with --clock manual.'));
    await eventually(async () => expect((await produce()).logStartOffset).toBeGreaterThan(0));
  });
});

describe('the history', () => {
  test('can be followed, and says when a reader fell behind', async () => {
    const { get, produce } = await start('--history-limit', '4');
    const types = async (since) => (await get(`/v1/history?api=Produce&since=${since}`)).events.map(({ type }) => type);
    await produce();
    const { next } = await get('/v1/history');
    expect(await types(next)).toEqual([]);
    await produce();
    expect(await types(next)).toEqual(['request', 'response']);
    await produce();
    await produce();
    expect(await types(next)).toEqual(['dropped', 'request', 'response', 'request', 'response']);
  });

  test('refuses a filter that could never match', async () => {
    const { get } = await start();
    expect(await get('/v1/history?api=offsetcommit')).toMatchObject(refusal(400, 'such as OffsetCommit'));
    expect(await get('/v1/history?since=1798182467957')).toMatchObject(refusal(400, 'the "next" of an earlier answer'));
    expect(await get('/v1/timeline?format=pdf')).toMatchObject(refusal(400, "one of 'text', 'html'"));
  });

  test('is a timeline too', async () => {
    const { get, produce } = await start();
    await produce();
    expect((await get('/v1/timeline')).text).toContain('Produce orders[0] key=a -> offset 0\n');
    expect((await get('/v1/timeline?format=html')).text).toMatch(/^<!doctype html>.*Produce orders\[0\] key=a/s);
  });
});
