import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { FrameSplitter } from '../../../src/intercept/kafka/frame-splitter.js';
import { createRequest } from '../../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../../src/kafka/protocol/frames.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';

/** A TCP connection that sends one request at a time. */
export async function dial(address) {
  const [host, port] = address.split(':');
  const socket = connect({ host, port: Number(port), noDelay: true });
  const frames = new FrameSplitter(Number.POSITIVE_INFINITY);
  const clientId = randomUUID();
  socket.on('data', (chunk) => frames.push(chunk));
  await once(socket, 'connect');
  return {
    async call(api, draft, version = undefined) {
      const request = createRequest(api, draft, { clientId, correlationId: 1, version });
      socket.write(encodeRequest(request));
      for (;;) {
        await once(socket, 'data');
        const frame = frames.next();
        if (frame) return decodeResponse(api, request.version, frame).body;
      }
    },
    hangUp: () => once(socket.end(), 'close'),
  };
}

function ok(answer) {
  assert.equal(answer.errorCode, 0);
  return answer;
}

/**
 * One client of each kind uses a topic and hangs up without a goodbye, leaving members, sessions and an open
 * transaction behind. `name` starts each id. The broker must lead the topic and coordinate everything.
 */
export async function visit(address, { topic, name, now }) {
  const client = await dial(address);
  const { call } = client;
  const [{ topicId }] = (await call('Metadata', { topics: [{ name: topic }] })).topics;

  const memberId = randomUUID();
  const joining = { memberId, memberEpoch: 0, subscribedTopicNames: [topic] };
  ok(await call('ShareGroupHeartbeat', { ...joining, groupId: `${name}-share` }));
  const sharing = { groupId: `${name}-share`, memberId, shareSessionEpoch: 0, maxRecords: 10, batchSize: 10 };
  ok(await call('ShareFetch', { ...sharing, topics: [{ topicId, partitions: [{}] }] }));

  const transactionalId = name;
  const init = { transactionalId, transactionTimeoutMs: 10_000 };
  const { producerId, producerEpoch } = ok(await call('InitProducerId', init));
  const produce = async (options) => {
    const record = { timestamp: now, key: null, value: Buffer.alloc(10_000) };
    const records = [buildBatch([record], { baseSequence: 0, ...options }).bytes];
    const topicData = [{ topicId, partitionData: [{ records }] }];
    const request = { transactionalId: options.transactional ? name : null, acks: -1, timeoutMs: 1000, topicData };
    return ok((await call('Produce', request)).responses[0].partitionResponses[0]).baseOffset;
  };
  const idempotent = ok(await call('InitProducerId', { transactionalId: null }));
  const fetchOffset = await produce({ producerId: idempotent.producerId, producerEpoch: 0 });
  await produce({ producerId, producerEpoch, transactional: true });

  const partitions = [{ fetchOffset, partitionMaxBytes: 100_000 }];
  ok(await call('Fetch', { sessionEpoch: 0, topics: [{ topicId, partitions }] }));

  const protocols = [{ name: 'any', metadata: Buffer.alloc(100) }];
  const classic = { groupId: `${name}-classic`, sessionTimeoutMs: 10_000, protocolType: 'any', protocols };
  const joined = ok(await call('JoinGroup', { ...classic, rebalanceTimeoutMs: 10_000 }, 3));
  ok(await call('SyncGroup', { ...classic, memberId: joined.memberId, generationId: joined.generationId }, 2));
  // A member that asks for an id and never uses it.
  await call('JoinGroup', { ...classic, rebalanceTimeoutMs: 10_000 });

  const groupId = `${name}-consumer`;
  const beat = { ...joining, groupId, rebalanceTimeoutMs: 10_000, topicPartitions: [] };
  const { memberEpoch } = ok(await call('ConsumerGroupHeartbeat', beat));
  const topics = [{ topicId, partitions: [{ committedOffset: fetchOffset }] }];
  const commit = { groupId, memberId, generationIdOrMemberEpoch: memberEpoch, topics };
  ok((await call('OffsetCommit', commit)).topics[0].partitions[0]);
  await client.hangUp();
}
