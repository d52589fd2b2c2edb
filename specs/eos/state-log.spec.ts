import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { protocols, RawProducer, stateRecords } from '../support/transactions.js';

const STATUS = { Empty: 0, Ongoing: 1, PrepareCommit: 2, PrepareAbort: 3, CompleteCommit: 4, CompleteAbort: 5 };

describe.for(protocols)('__transaction_state, $protocol', (protocol) => {
  const clientTransactionVersion = 2 * protocol.epochsPerTransaction;

  test('gets a record for each change of a transaction, and none for a partition added twice', async ({
    kafka,
    raw,
    name,
  }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol, timeoutMs: 45_000 });
    await producer.send(topic.name, 'a');
    await producer.send(topic.name, 'b');
    const { transactionStartTimeMs } = await producer.describe();
    await producer.commit();

    const { producerId, producerEpoch } = producer;
    const always = {
      version: 1,
      producerId,
      previousProducerId: producerId,
      nextProducerId: -1,
      nextProducerEpoch: -1,
      transactionTimeoutMs: 45_000,
    };
    const begun = { ...always, clientTransactionVersion, transactionStartTimestampMs: transactionStartTimeMs };
    const transactionPartitions = [{ topic: topic.name, partitionIds: [0] }];
    expect(await stateRecords(raw, name('tx'))).toMatchObject([
      {
        ...always,
        transactionStatus: STATUS.Empty,
        producerEpoch: 0,
        transactionPartitions: null,
        transactionStartTimestampMs: -1,
      },
      { ...begun, transactionStatus: STATUS.Ongoing, producerEpoch: 0, transactionPartitions },
      { ...begun, transactionStatus: STATUS.PrepareCommit, producerEpoch, transactionPartitions },
      { ...begun, transactionStatus: STATUS.CompleteCommit, producerEpoch, transactionPartitions: [] },
    ]);
  });

  test("shows a fenced transaction as aborted under the cluster's protocol", async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    await RawProducer.start(raw, name('tx'), { protocol });

    const records = await stateRecords(raw, name('tx'));
    expect(
      records.map((record) => [record.transactionStatus, record.producerEpoch, record.clientTransactionVersion]),
    ).toEqual([
      [STATUS.Empty, 0, 0],
      [STATUS.Ongoing, 0, clientTransactionVersion],
      [STATUS.PrepareAbort, 1, 2],
      [STATUS.CompleteAbort, 1, 2],
      [STATUS.Empty, 2, 2],
    ]);
  });
});
