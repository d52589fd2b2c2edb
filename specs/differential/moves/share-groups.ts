import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { beatOf, learnEpoch, subscriptionOf } from './consumer-groups.js';

const MEGABYTE = 2 ** 20;
/** Kafka loads a share-partition while the first fetch waits. */
const WAIT_MS = 400;
const SESSION_LOST = [Errors.SHARE_SESSION_NOT_FOUND, Errors.INVALID_SHARE_SESSION_EPOCH];

function heartbeat(c, options) {
  const beat = beatOf(c, options);
  const names = subscriptionOf(c);
  return { ...beat, subscribedTopicNames: c.mostly(c.chance(0.2) || beat.memberEpoch === 0 ? names : null, null) };
}

export const shareBeat = { api: 'ShareGroupHeartbeat', ask: heartbeat, learn: learnEpoch };
export const shareLeave = { ...shareBeat, ask: (c) => heartbeat(c, { leaves: true }) };

export const subscribeToA = {
  ...shareBeat,
  ask: (c) => ({ groupId: c.name('group'), memberId: `member-${c.actor}`, subscribedTopicNames: [c.name('a')] }),
};

function sessionOf(c, closes) {
  const { shareEpoch = 0 } = c.self;
  return {
    groupId: c.mostly(c.name('group'), c.name('group'), null, ''),
    memberId: c.mostly(c.name(c.actor), c.name(c.actor), null, ''),
    shareSessionEpoch: c.mostly(closes ? -1 : shareEpoch, shareEpoch + 1, 0),
  };
}

/** Of what the actor was last given. `types` are accept, release, reject and renew. */
function acknowledgements(c, types) {
  const type = () => c.mostly(c.oneOf(...types), 0, 5);
  const { firstOffset, lastOffset } = c.oneOf(...(c.self.acquired ?? [{ firstOffset: 0, lastOffset: 0 }]));
  const batch = c.mostly(
    c.oneOf({ firstOffset, lastOffset }, { firstOffset, lastOffset }, { firstOffset, lastOffset: firstOffset }),
    { firstOffset, lastOffset: lastOffset + 1 },
    { firstOffset: lastOffset + 1, lastOffset },
    { firstOffset: 500, lastOffset: 500 },
  );
  const each = Math.max(1, batch.lastOffset - batch.firstOffset + 1);
  const acknowledgeTypes = Array.from({ length: c.mostly(c.oneOf(1, 1, each), 0, each + 1) }, type);
  return c.mostly(
    [{ ...batch, acknowledgeTypes }],
    [0, 1].map(() => ({ ...batch, acknowledgeTypes })),
    [],
  );
}

/** One partition, since Kafka answers with whichever of several is ready first. */
function partitionOf(c, acknowledgementBatches) {
  const { id } = c.topic('a');
  const topicId = id === c.memory.topics.get(c.name('b'))?.id ? c.memory.topics.get(c.name('a'))?.id : id;
  return [{ topicId, partitions: [{ partitionIndex: c.mostly(0, 0, 9), acknowledgementBatches }] }];
}

function learn({ body, answer }, self) {
  if (SESSION_LOST.includes(answer.errorCode)) self.shareEpoch = 0;
  if (answer.errorCode === Errors.NONE) self.shareEpoch = body.shareSessionEpoch + 1;
  const acquired = answer.responses.flatMap(({ partitions }) =>
    partitions.flatMap((each) => each.acquiredRecords ?? []),
  );
  if (acquired.length > 0) self.acquired = acquired;
}

function fetch(c, closes) {
  const session = sessionOf(c, closes);
  // A record that is released here would race with the fetch itself.
  const acknowledges = c.mostly(c.chance(0.4) && session.shareSessionEpoch !== 0, true);
  return {
    ...session,
    maxWaitMs: WAIT_MS,
    minBytes: 1,
    maxBytes: c.mostly(MEGABYTE, 1),
    maxRecords: c.oneOf(500, 500, 1, 2, 4),
    batchSize: c.oneOf(500, 500, 2),
    shareAcquireMode: c.int(2),
    isRenewAck: c.mostly(false, true),
    topics: partitionOf(c, acknowledges ? acknowledgements(c, [1, 3]) : []),
  };
}

function acknowledge(c, closes) {
  const renews = c.chance(0.15);
  const topics = partitionOf(c, acknowledgements(c, renews ? [4] : [1, 2, 2, 3]));
  return { ...sessionOf(c, closes), isRenewAck: c.mostly(renews, !renews), topics };
}

export const shareFetch = { api: 'ShareFetch', ask: (c) => fetch(c, c.chance(0.05)), learn };
export const shareAcknowledge = { api: 'ShareAcknowledge', ask: (c) => acknowledge(c, c.chance(0.1)), learn };

export const describeShareOffsets = {
  api: 'DescribeShareGroupOffsets',
  ask: (c) => ({
    groups: c.some(() => ({
      groupId: c.group(),
      topics: c.oneOf(
        null,
        c.topics(({ name, partitions }) => ({ topicName: name, partitions: partitions() })),
      ),
    })),
  }),
};

export const alterShareOffsets = {
  api: 'AlterShareGroupOffsets',
  ask: (c) => ({
    groupId: c.mostly(c.group(), ''),
    topics: c.topics(({ name, partitions }) => ({
      topicName: name,
      partitions: partitions((partitionIndex) => ({ partitionIndex, startOffset: c.int(3) })),
    })),
  }),
};

export const deleteShareOffsets = {
  api: 'DeleteShareGroupOffsets',
  ask: (c) => ({ groupId: c.mostly(c.group(), ''), topics: c.topics(({ name }) => ({ topicName: name })) }),
};
