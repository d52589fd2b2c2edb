import { Errors } from '../../../src/kafka/protocol/error-codes.js';

const LOST = [Errors.UNKNOWN_MEMBER_ID, Errors.FENCED_MEMBER_EPOCH, Errors.GROUP_ID_NOT_FOUND];

/** What every heartbeat of the newer protocols starts with. An actor that is no member joins. */
export function beatOf(c, { leaves = false } = {}) {
  const { memberId, epoch = 0 } = c.self;
  const memberEpoch = leaves ? c.oneOf(-1, c.actor === 'z' ? -2 : -1) : Math.max(epoch, 0);
  return {
    groupId: c.mostly(c.group(), c.group(), ''),
    memberId: c.mostly(memberId || `member-${c.actor}`, '', `stranger-${c.actor}`),
    memberEpoch: c.mostly(memberEpoch, 0, epoch - 1, epoch + 1, -2, -3),
    rackId: c.mostly(null, 'rack', ''),
  };
}

export function learnEpoch({ body, answer: { errorCode, memberId, memberEpoch } }, self) {
  if (LOST.includes(errorCode)) self.epoch = 0;
  if (errorCode === Errors.NONE)
    Object.assign(self, { memberId, epoch: memberEpoch, instanceId: body.instanceId ?? null });
}

export const subscriptionOf = (c) =>
  c.mostly(c.oneOf(['a'], ['a'], ['a', 'b'], ['b']), [], ['a', 'missing'], ['a', 'a']).map((name) => c.name(name));

function ask(c, options) {
  const beat = beatOf(c, options);
  const isJoining = beat.memberEpoch === 0;
  const isFull = c.chance(0.2) || isJoining;
  const owned = isJoining ? [] : (c.self.assigned ?? []);
  const names = subscriptionOf(c);
  return {
    ...beat,
    instanceId: c.mostly(c.actor === 'z' ? 'instance-z' : null, null, 'instance-z', ''),
    rebalanceTimeoutMs: c.mostly(isFull ? 300_000 : -1, -1),
    subscribedTopicNames: c.mostly(isFull ? names : null, null),
    subscribedTopicRegex: c.mostly(null, c.name('[ab]'), c.name('b'), '', '('),
    serverAssignor: c.mostly(isFull ? 'range' : null, null, 'uniform', 'nonsense'),
    topicPartitions: c.mostly(
      c.chance(0.7) || isFull ? owned : null,
      null,
      [],
      [{ topicId: c.topic().id, partitions: [0] }],
    ),
  };
}

function learn(exchange, self) {
  learnEpoch(exchange, self);
  self.assigned = exchange.answer.assignment?.topicPartitions ?? self.assigned;
}

export const consumerBeat = { api: 'ConsumerGroupHeartbeat', ask, learn };
export const consumerLeave = { api: 'ConsumerGroupHeartbeat', ask: (c) => ask(c, { leaves: true }), learn };
