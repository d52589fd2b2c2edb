import { describe, expect } from 'vitest';
import { BY_NAME, outcomes, topicOnOneBroker, valuesOf } from '../support/faults.js';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';

/** `written` is what is in the log once the rule has fired. */
const phases = [
  { on: 'onRequest', written: [] },
  { on: 'onResponse', written: ['a'] },
];

describe.for(phases)('$on', ({ on, written }) => {
  test('fail answers with the error, once', async ({ kafka, name, raw }) => {
    const { topic, produce } = await topicOnOneBroker({ kafka, name, raw });
    const rule = kafka[on]('Produce').fail('NOT_ENOUGH_REPLICAS');

    expect(await outcomes(produce('a'))).toMatchObject([{ errorCode: Errors.NOT_ENOUGH_REPLICAS, baseOffset: -1 }]);
    expect(await outcomes(produce('b'))).toMatchObject([{ errorCode: Errors.NONE, baseOffset: written.length }]);
    expect(await valuesOf(topic)).toEqual([...written, 'b']);
    expect(rule.hits).toBe(1);
  });

  test('fail closes the connection of a producer that expects no answer', async ({ kafka, name, raw }) => {
    const { topic, connection, body } = await topicOnOneBroker({ kafka, name, raw });
    kafka[on]('Produce').fail('NOT_LEADER_OR_FOLLOWER');

    connection.write(connection.frame('Produce', { ...body('a'), acks: 0 }, BY_NAME));
    await connection.closed();
    await kafka.waitFor(async () => expect(await valuesOf(topic)).toEqual(written));
  });

  test('disconnect closes the connection, and discards what waits behind', async ({ kafka, name, raw }) => {
    const { topic, produce } = await topicOnOneBroker({ kafka, name, raw });
    kafka[on]('Produce').disconnect();

    const [first, second] = [produce('a'), produce('b')];
    await expect(first.answer()).rejects.toThrow('closed');
    await expect(second.answer()).rejects.toThrow('closed');
    expect(await valuesOf(topic)).toEqual(written);
  });

  test('drop leaves the connection open and silent, until the client retries on it', async ({ kafka, name, raw }) => {
    const { topic, connection, produce } = await topicOnOneBroker({ kafka, name, raw });
    const rule = kafka[on]('Produce').drop();

    const pending = [produce('a'), produce('b'), connection.send('ApiVersions', {})];
    await rule.reached();
    await kafka.clock.advance('1.5s');
    expect(pending.map(({ answered }) => answered)).toEqual([false, false, false]);
    expect(connection.isOpen).toBe(true);

    await expect(produce('a').answer()).rejects.toThrow('closed');
    expect(await valuesOf(topic)).toEqual(written);
  });

  test('hold blocks its own connection only, and answers keep their order', async ({ kafka, name, raw }) => {
    const { topic, body, produce } = await topicOnOneBroker({ kafka, name, raw });
    const rule = kafka[on]('Produce').hold();

    const [first, second] = [produce('a'), produce('b')];
    await rule.reached();
    await (await raw.connect(1)).call('Produce', body('other'), BY_NAME);
    expect([first.answered, second.answered]).toEqual([false, false]);
    expect(await valuesOf(topic)).toEqual([...written, 'other']);

    await rule.release();
    const offsets = [(await outcomes(first))[0].baseOffset, (await outcomes(second))[0].baseOffset];
    const values = await valuesOf(topic);
    expect(offsets.map((offset) => values[offset])).toEqual(['a', 'b']);
  });

  test('what is held can be released as a failure', async ({ kafka, name, raw }) => {
    const { topic, produce } = await topicOnOneBroker({ kafka, name, raw });
    const rule = kafka[on]('Produce').hold();

    const pending = produce('a');
    await rule.reached();
    await rule.release({ fail: 'REQUEST_TIMED_OUT' });
    expect(await outcomes(pending)).toMatchObject([{ errorCode: Errors.REQUEST_TIMED_OUT }]);
    expect(await valuesOf(topic)).toEqual(written);
  });

  test('delay lets another connection overtake, and then goes on', async ({ kafka, name, raw }) => {
    const { topic, body, produce } = await topicOnOneBroker({ kafka, name, raw });
    const other = await raw.connect(1);
    const rule = kafka[on]('Produce').delay('5s');

    const pending = produce('a');
    await rule.reached();
    await other.call('Produce', body('other'), BY_NAME);
    expect(pending.answered).toBe(false);
    expect(await outcomes(pending)).toMatchObject([{ errorCode: Errors.NONE }]);
    expect(await valuesOf(topic)).toEqual(written.length > 0 ? ['a', 'other'] : ['other', 'a']);
  });

  test('crash kills the sender before it hears anything', async ({ kafka, name, raw }) => {
    const { topic, connection, produce } = await topicOnOneBroker({ kafka, name, raw });
    kafka[on]('Produce').crash();

    const pending = produce('a');
    expect(await connection.process.exited()).toBeNull();
    expect(pending.answered).toBe(false);
    expect(await valuesOf(topic)).toEqual(written);
  });
});

test.concurrent('a held request still lands after its sender has crashed', async ({ kafka, name, raw }) => {
  const { topic, connection, produce } = await topicOnOneBroker({ kafka, name, raw });
  const rule = kafka.onRequest('Produce').hold();

  produce('a');
  await rule.reached();
  await connection.process.crash();
  expect(await valuesOf(topic)).toEqual([]);

  await rule.release();
  await expect(topic).toHaveRecords([{ value: 'a' }]);
});
