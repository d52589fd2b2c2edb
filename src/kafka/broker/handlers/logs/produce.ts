import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { awaitAcknowledgement } from '../../../cluster/replication/acknowledgement.js';
import { denial, onTopic } from '../../../cluster/security/acl/access.js';
import { byteQuota } from '../../../cluster/security/quota/byte-quota.js';
import type { Draft, RequestBody, ResponseBody } from '../../../protocol/apis.js';
import { Errors, errorName } from '../../../protocol/error-codes.js';
import { RecordsBudget } from '../../../protocol/limits.js';
import type { Uuid } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';
import { slowDown } from '../quotas/throttling.js';
import { LeaderHints } from './leader-hints.js';
import { mayTransact, verifyWrites, type Write } from './produce-verification.js';
import { producedBatch } from './produced-batch.js';

const FIRST_VERSION_WITH_TOPIC_IDS = 13;
/** Kafka lets this client id, and no other, write to internal topics. */
const ADMIN_CLIENT_ID = '__admin_client';
/** These come before the log has been looked at, so their answers do not say where it starts. */
const EARLY_ERRORS: readonly number[] = [
  Errors.MESSAGE_TOO_LARGE,
  Errors.RECORD_LIST_TOO_LARGE,
  Errors.CORRUPT_MESSAGE,
];

type Request = RequestBody<'Produce'>;
type Context = RequestContext<'Produce'>;
type Outcome = Draft<ResponseBody<'Produce'>['responses'][number]['partitionResponses'][number]> & {
  readonly errorCode: number;
};

/** One partition of the request. It has a write unless it was refused at sight. */
interface Entry {
  readonly write?: Write;
  outcome: Outcome;
}

interface TopicEntries {
  readonly name: string;
  readonly topicId: Uuid;
  readonly partitions: Map<number, Entry>;
}

const NO_FAILURES: ReadonlyMap<Write, Outcome> = new Map();

export const produce: Handler<'Produce'> = (request, context) => {
  const topics = readEntries(request, context);
  const entries: Entry[] = [];
  const transactional: Write[] = [];
  for (const { partitions } of topics) for (const entry of partitions.values()) entries.push(entry);
  for (const { write } of entries) if (write?.batch.isTransactional) transactional.push(write);
  const respond = () => answer(request, context, topics);

  function refuseAll(errorCode: number): void {
    for (const entry of entries) entry.outcome = { errorCode };
    respond();
  }

  function appendAll(failures: ReadonlyMap<Write, Outcome>): void {
    const budget = new RecordsBudget();
    let unsettled = entries.length + 1;
    const settle = () => --unsettled === 0 && respond();
    for (const entry of entries) {
      const conclude = (outcome: Outcome) => {
        entry.outcome = outcome;
        settle();
      };
      const failure = entry.write && failures.get(entry.write);
      if (entry.write && !failure) append(request, context, entry.write, budget, conclude);
      else conclude(failure ?? entry.outcome);
    }
    settle();
  }

  if (!mayTransact(request, context)) refuseAll(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
  else if (transactional.length === 0 || request.transactionalId === null) appendAll(NO_FAILURES);
  else if (hasSeveralProducers(transactional)) refuseAll(Errors.INVALID_PRODUCER_ID_MAPPING);
  else verifyWrites(context, request.transactionalId, transactional, appendAll);
};

function hasSeveralProducers(writes: readonly Write[]): boolean {
  return new Set(writes.map(({ batch }) => `${batch.producerId} ${batch.producerEpoch}`)).size > 1;
}

/** Where a request names a partition twice, the last one counts. */
function readEntries({ topicData }: Request, context: Context): TopicEntries[] {
  const { version } = context;
  const { metadata } = context.broker;
  const byId = version >= FIRST_VERSION_WITH_TOPIC_IDS;
  const topics = new Map<string, TopicEntries>();
  for (const { name, topicId, partitionData } of topicData) {
    const topic = byId ? metadata.topicById(topicId) : metadata.topic(name);
    const entries = topics.get(byId ? topicId : name) ?? { name: topic?.name ?? name, topicId, partitions: new Map() };
    topics.set(byId ? topicId : name, entries);
    const refused =
      byId && !topic ? Errors.UNKNOWN_TOPIC_ID : denial(context, 'Write', onTopic(entries.name))?.errorCode;
    for (const { index: partition, records } of partitionData) {
      const batch =
        refused ?? (topic?.partitions[partition] ? producedBatch(records, version) : Errors.UNKNOWN_TOPIC_OR_PARTITION);
      entries.partitions.set(
        partition,
        typeof batch === 'number'
          ? { outcome: { errorCode: batch } }
          : { write: { topic: entries.name, partition, batch }, outcome: { errorCode: Errors.NONE } },
      );
    }
  }
  return [...topics.values()].filter(({ partitions }) => partitions.size > 0);
}

function append(
  { acks, timeoutMs }: Request,
  context: Context,
  write: Write,
  budget: RecordsBudget,
  done: (outcome: Outcome) => void,
): void {
  const { broker, caller } = context;
  const replica = refusalOf(acks, write, context) ?? broker.replicas.find(write.topic, write.partition);
  if (typeof replica === 'number' || !replica.leadership) {
    done({ errorCode: typeof replica === 'number' ? replica : Errors.NOT_LEADER_OR_FOLLOWER });
    return;
  }
  const { leadership } = replica;
  const result = leadership.append(write.batch, acks, { origin: 'client', budget });
  const { logStartOffset } = replica.log;
  if (!result.ok) {
    const { errorCode, errorMessage, recordErrors } = result;
    done({ errorCode, errorMessage, recordErrors, ...(!EARLY_ERRORS.includes(errorCode) && { logStartOffset }) });
    return;
  }
  const { baseOffset, logAppendTime: logAppendTimeMs } = result;
  const acknowledge = (errorCode: number) => done({ errorCode, baseOffset, logAppendTimeMs, logStartOffset });
  const endOffset = result.lastOffset + 1;
  const errorCode = acks === -1 ? leadership.acknowledgement(endOffset) : Errors.NONE;
  if (errorCode !== undefined) acknowledge(errorCode);
  else {
    awaitAcknowledgement(
      { replica, leadership, endOffset },
      (expire) => broker.clock.deadline({ kind: 'timeout', delayMs: timeoutMs, owners: () => [caller.owner] }, expire),
      acknowledge,
    );
  }
}

function refusalOf(acks: number, { topic }: Write, { caller }: Context): number | undefined {
  if (acks < -1 || acks > 1) return Errors.INVALID_REQUIRED_ACKS;
  return isInternalTopic(topic) && caller.clientId !== ADMIN_CLIENT_ID ? Errors.INVALID_TOPIC_EXCEPTION : undefined;
}

function answer({ acks }: Request, context: Context, topics: readonly TopicEntries[]): void {
  const hints = new LeaderHints(context);
  const responses = topics.map(({ name, topicId, partitions }) => ({
    name,
    topicId,
    partitionResponses: [...partitions].map(([index, { outcome }]) => ({
      index,
      errorCode: outcome.errorCode,
      baseOffset: outcome.baseOffset ?? -1,
      logAppendTimeMs: outcome.logAppendTimeMs,
      logStartOffset: outcome.logStartOffset,
      recordErrors: outcome.recordErrors,
      errorMessage: outcome.errorMessage,
      currentLeader: outcome.errorCode === Errors.NOT_LEADER_OR_FOLLOWER ? hints.currentLeader(name, index) : undefined,
    })),
  }));
  const throttling = slowDown(context, byteQuota(context, 'producer_byte_rate')?.charge(context.requestBytes));
  if (acks !== 0) {
    context.respond({ responses, nodeEndpoints: hints.nodeEndpoints(), ...throttling });
    return;
  }
  // With no response to carry an error, hanging up is the only way to make the producer look at the metadata.
  const failure = responses
    .flatMap((topic) => topic.partitionResponses)
    .find(({ errorCode }) => errorCode !== Errors.NONE);
  if (failure) context.closeConnection(`a Produce with acks=0 failed with ${errorName(failure.errorCode)}`);
  else context.respondWithNothing();
}
