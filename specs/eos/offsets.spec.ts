import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { committedOffset, expectUnverified, protocols, RawProducer, V1 } from '../support/transactions.js';

const STABLE = { requireStable: true };

async function commitPlainly(raw, groupId, topic, offset) {
  const coordinator = await raw.coordinatorOf('group', groupId);
  const topics = [{ name: topic, partitions: [{ partitionIndex: 0, committedOffset: offset }] }];
  const response = await coordinator.call('OffsetCommit', { groupId, generationIdOrMemberEpoch: -1, topics }, 9);
  expect(response.topics[0].partitions[0].errorCode).toBe(0);
}

describe.for(protocols)('offsets in a transaction, $protocol', (protocol) => {
  test('are pending until it commits: hidden, and unstable to whoever asks for stable ones', async ({
    kafka,
    raw,
    name,
  }) => {
    const [{ name: topic }, group] = [await kafka.createTopic(name('orders')), name('group')];
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.sendOffset(group, topic, 5);

    expect(await committedOffset(raw, group, topic)).toEqual({ error: 'NONE', offset: -1 });
    expect(await committedOffset(raw, group, topic, STABLE)).toEqual({ error: 'UNSTABLE_OFFSET_COMMIT', offset: -1 });
    await producer.commit();
    expect(await committedOffset(raw, group, topic, STABLE)).toEqual({ error: 'NONE', offset: 5 });
  });

  test('are dropped when it aborts, or when its producer is replaced', async ({ kafka, raw, name }) => {
    const [{ name: topic }, group] = [await kafka.createTopic(name('orders')), name('group')];
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.sendOffset(group, topic, 5);
    await producer.commit();

    await producer.sendOffset(group, topic, 6);
    expect(await committedOffset(raw, group, topic)).toEqual({ error: 'NONE', offset: 5 });
    await producer.abort();
    expect(await committedOffset(raw, group, topic, STABLE)).toEqual({ error: 'NONE', offset: 5 });

    await producer.sendOffset(group, topic, 7);
    await RawProducer.start(raw, name('tx'), { protocol });
    expect(await committedOffset(raw, group, topic, STABLE)).toEqual({ error: 'NONE', offset: 5 });
  });

  test('lose to a plain commit that was written after them, though they commit later', async ({ kafka, raw, name }) => {
    const [{ name: topic }, group] = [await kafka.createTopic(name('orders')), name('group')];
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.sendOffset(group, topic, 5);
    await commitPlainly(raw, group, topic, 3);
    await producer.commit();
    expect(await committedOffset(raw, group, topic, STABLE)).toEqual({ error: 'NONE', offset: 3 });
  });

  test('are refused for a member that the group does not have', async ({ kafka, raw, name }) => {
    const [{ name: topic }, group] = [await kafka.createTopic(name('orders')), name('group')];
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.sendOffset(group, topic, 5);
    const answer = await producer.tryCommitOffset(group, topic, 6, { memberId: 'gone', generationId: 1 });
    expect(answer.error).toBe('UNKNOWN_MEMBER_ID');
  });
});

test.concurrent('offsets are refused without AddOffsetsToTxn under version 1', async ({ kafka, raw, name }) => {
  const [{ name: topic }, group] = [await kafka.createTopic(name('orders')), name('group')];
  const producer = await RawProducer.start(raw, name('tx'));
  const commit = () => producer.tryCommitOffset(group, topic, 5);
  await expectUnverified(raw, 'TRANSACTION_ABORTABLE', commit);
  producer.protocol = { ...V1, TxnOffsetCommit: 3 };
  await expectUnverified(raw, 'INVALID_TXN_STATE', commit);
});
