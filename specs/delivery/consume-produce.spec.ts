import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { keysOf, runThroughCrash, topicWith, worker } from '../support/delivery.js';
import { test } from '../support/test.js';

/** Copies all the records in one transaction, one send for each, and leaves its end to `finish`. */
async function copier(client, kafka, name, keys, finish) {
  const [orders, invoices] = await Promise.all([
    topicWith(kafka, name('orders'), keys),
    kafka.createTopic(name('invoices')),
  ]);
  const group = kafka.group(name('billing'));
  const settings = { topic: orders.name, groupId: group.id, producer: { transactionalId: name('billing') } };
  const app = (context) => {
    let transaction;
    return worker(client, settings, async (record) => {
      transaction ??= await record.producer.transaction();
      await transaction.send({ topic: invoices.name, messages: [{ key: record.key, value: record.value }] });
      if (record.key === keys.at(-1)) await finish({ ...record, transaction, topic: orders.name });
    })(context);
  };
  return { orders, invoices, group, app };
}

describe.for(clients)('$library', { concurrent: true }, (client) => {
  test('a transaction that holds its offsets delivers each record once through a crash', async ({ kafka, name }) => {
    const keys = ['a', 'b', 'c', 'd', 'e'];
    const { orders, invoices, group, app } = await copier(client, kafka, name, keys, async (last) => {
      const partitions = [{ partition: 0, offset: String(last.offset + 1) }];
      await client.sendOffsets(last.transaction, last.consumer, [{ topic: last.topic, partitions }]);
      await last.transaction.commit();
    });

    const isWritten = (_, { responses }) => responses[0].partitionResponses[0].errorCode === 0;
    kafka.onResponse('Produce', { topic: invoices.name, where: isWritten, skip: 1 }).crash();
    await runThroughCrash(kafka, app);

    await expect(orders).toBeDeliveredExactlyOnce(invoices);
    await expect(group).toHaveCommitted({ [orders.name]: { 0: 5 } });
    expect(await keysOf(invoices, { isolation: 'read_uncommitted' })).toEqual(['a', 'b', ...keys]);
  });

  test('offsets committed outside the transaction repeat all of it after a crash', async ({ kafka, name }) => {
    const keys = ['a', 'b', 'c'];
    const { invoices, group, app } = await copier(client, kafka, name, keys, async (last) => {
      await last.transaction.commit();
      await last.commit();
    });

    kafka.onRequest('OffsetCommit', { group: group.id }).crash();
    await runThroughCrash(kafka, app);

    await expect(invoices).toHaveRecords([...keys, ...keys].map((key) => ({ key })));
    await expect(invoices).not.toHaveNoDuplicates();
    await expect(group).toHaveNoLag();
  });
});
