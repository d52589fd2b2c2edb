import type { TimestampedOffset } from '../../../cluster/log/replica-log.js';
import type { Replica } from '../../../cluster/replication/replica.js';
import { denial, onTopic } from '../../../cluster/security/acl/access.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

const CONSUMER = -1;
/** May ask any replica, and sees its whole log. */
const DEBUGGER = -2;
const READ_COMMITTED = 1;
const FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5;

const LATEST = -1;
const EARLIEST = -2;
const MAX_TIMESTAMP = -3;
const EARLIEST_LOCAL = -4;
const LATEST_TIERED = -5;
const EARLIEST_PENDING_UPLOAD = -6;

const FIRST_VERSION_WITH = new Map([
  [LATEST, 1],
  [EARLIEST, 1],
  [MAX_TIMESTAMP, 7],
  [EARLIEST_LOCAL, 8],
  [LATEST_TIERED, 9],
  [EARLIEST_PENDING_UPLOAD, 11],
]);

const NOT_FOUND: TimestampedOffset = { offset: -1, timestamp: -1, leaderEpoch: -1 };

type Request = RequestBody<'ListOffsets'>;
type Query = Request['topics'][number]['partitions'][number];

export const listOffsets: Handler<'ListOffsets'> = (request, context) => {
  const { broker, version } = context;

  function answer(topic: string, { partitionIndex, currentLeaderEpoch, timestamp }: Query): TimestampedOffset | number {
    if (timestamp < 0 && version < (FIRST_VERSION_WITH.get(timestamp) ?? Number.POSITIVE_INFINITY)) {
      return Errors.UNSUPPORTED_VERSION;
    }
    const replica = broker.replicas.find(topic, partitionIndex);
    if (typeof replica === 'number') return replica;
    const errorCode = replica.checkAccess(currentLeaderEpoch, { leaderOnly: request.replicaId !== DEBUGGER });
    if (errorCode !== Errors.NONE) return errorCode;
    const notYet = version >= FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE ? 'OFFSET_NOT_AVAILABLE' : 'LEADER_NOT_AVAILABLE';
    return lookUp(replica, timestamp, request) ?? Errors[notYet];
  }

  const topics = new Map<string, Map<number, TimestampedOffset | number>>();
  for (const { name, partitions } of request.topics) {
    const answers = topics.get(name) ?? new Map<number, TimestampedOffset | number>();
    if (partitions.length > 0) topics.set(name, answers);
    const denied = denial(context, 'Describe', onTopic(name))?.errorCode;
    for (const query of partitions) {
      const repeated = answers.has(query.partitionIndex);
      answers.set(query.partitionIndex, denied ?? (repeated ? Errors.INVALID_REQUEST : answer(name, query)));
    }
  }
  context.respond({
    topics: Array.from(topics, ([name, answers]) => ({
      name,
      partitions: Array.from(answers, ([partitionIndex, found]) =>
        typeof found === 'number' ? { partitionIndex, errorCode: found } : { partitionIndex, ...found },
      ),
    })),
  });
};

/** `undefined` where a new leader's high watermark may still be behind the last one's, so that offsets could go back. */
function lookUp(
  { log, leadership, state }: Replica,
  timestamp: number,
  request: Request,
): TimestampedOffset | undefined {
  if (timestamp === EARLIEST || timestamp === EARLIEST_LOCAL) {
    return { offset: log.logStartOffset, timestamp: -1, leaderEpoch: log.epochAt(log.logStartOffset) ?? -1 };
  }
  if (timestamp === LATEST_TIERED || timestamp === EARLIEST_PENDING_UPLOAD) return NOT_FOUND;

  const forConsumer = request.replicaId === CONSUMER;
  const consumersEnd = request.isolationLevel === READ_COMMITTED ? log.lastStableOffset : log.highWatermark;
  const end = forConsumer ? consumersEnd : log.logEndOffset;
  const unsure = forConsumer && leadership !== undefined && leadership.epochStartOffset > log.highWatermark;
  if (timestamp === LATEST) return unsure ? undefined : { offset: end, timestamp: -1, leaderEpoch: state.leaderEpoch };
  const found = timestamp === MAX_TIMESTAMP ? log.offsetOfMaxTimestamp() : log.offsetForTimestamp(timestamp);
  if (found && found.offset < end) return found;
  return unsure ? undefined : NOT_FOUND;
}
