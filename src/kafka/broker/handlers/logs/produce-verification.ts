import type { TopicPartition } from '../../../cluster/coordinator-host.js';
import { type Asker, allows, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { verifyTransaction } from '../../../cluster/verify-transaction.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors, errorName } from '../../../protocol/error-codes.js';
import { At, Attribute, LOG_OVERHEAD } from '../../../protocol/records/layout.js';
import type { RecordBatch } from '../../../protocol/records/record-batch.js';
import type { RequestContext } from '../../handler.js';

const FIRST_VERSION_WITH_ABORTABLE = 11;
const FIRST_VERSION_THAT_ADDS_PARTITIONS = 12;

/** Producers would take these for the end of the world, so they are told one that they retry. */
const COORDINATOR_TROUBLE: readonly number[] = [
  Errors.NETWORK_EXCEPTION,
  Errors.COORDINATOR_LOAD_IN_PROGRESS,
  Errors.COORDINATOR_NOT_AVAILABLE,
  Errors.NOT_COORDINATOR,
];

export interface Write extends TopicPartition {
  readonly batch: RecordBatch;
}

type Failures = ReadonlyMap<Write, { errorCode: number; errorMessage?: string }>;

/** One transactional batch is enough to need the permission, even for a partition that would be refused. */
export function mayTransact({ transactionalId, topicData }: RequestBody<'Produce'>, asker: Asker): boolean {
  if (transactionalId !== null && allows(asker, 'Write', onTransactionalId(transactionalId))) return true;
  return !topicData.some(({ partitionData }) => partitionData.some(({ records }) => isTransactional(records?.[0])));
}

function isTransactional(batch: Buffer | undefined): boolean {
  if (!batch || batch.length < At.attributes + 2 || batch[At.magic] !== 2) return false;
  // A batch that is cut short is no batch at all.
  if (batch.length < LOG_OVERHEAD + batch.readInt32BE(At.length)) return false;
  return (batch.readInt16BE(At.attributes) & Attribute.transactional) !== 0;
}

/** Asks the coordinator whether each write belongs to its producer's transaction. `done` gets those that may not land. */
export function verifyWrites(
  { broker, caller: { owner }, version }: RequestContext<'Produce'>,
  transactionalId: string,
  writes: readonly Write[],
  done: (failures: Failures) => void,
): void {
  const { clock, config } = broker;
  const addsPartition = version >= FIRST_VERSION_THAT_ADDS_PARTITIONS;

  function attempt(waitedMs: number): void {
    const errorCodes = new Map<Write, number>();
    for (const write of writes) {
      const { producerId, producerEpoch, baseSequence } = write.batch;
      const { topic, partition } = write;
      const request = { topic, partition, transactionalId, producerId, producerEpoch, addsPartition, owner };
      verifyTransaction(broker, request, baseSequence, (errorCode) => {
        errorCodes.set(write, errorCode);
        if (errorCodes.size === writes.length) conclude(errorCodes, waitedMs);
      });
    }
  }

  function conclude(errorCodes: ReadonlyMap<Write, number>, waitedMs: number): void {
    // The last transaction's markers are still being written, which is usually over in a moment.
    const busy = addsPartition && [...errorCodes.values()].includes(Errors.CONCURRENT_TRANSACTIONS);
    if (busy && waitedMs < config.get('add.partitions.to.txn.retry.backoff.max.ms')) {
      const delayMs = config.get('add.partitions.to.txn.retry.backoff.ms');
      clock.deadline({ kind: 'timeout', delayMs, owners: () => [owner] }, () => attempt(waitedMs + delayMs));
      return;
    }
    const failed = [...errorCodes].filter(([, errorCode]) => errorCode !== Errors.NONE);
    done(new Map(failed.map(([write, errorCode]) => [write, asProducerHears(errorCode, version)])));
  }

  attempt(0);
}

function asProducerHears(errorCode: number, version: number): { errorCode: number; errorMessage?: string } {
  const tooOldForAbortable = errorCode === Errors.TRANSACTION_ABORTABLE && version < FIRST_VERSION_WITH_ABORTABLE;
  if (tooOldForAbortable || errorCode === Errors.INVALID_TXN_STATE) {
    return { errorCode: Errors.INVALID_TXN_STATE, errorMessage: 'The transaction does not include this partition.' };
  }
  const tooOldForBusy = errorCode === Errors.CONCURRENT_TRANSACTIONS && version < FIRST_VERSION_THAT_ADDS_PARTITIONS;
  if (tooOldForBusy || COORDINATOR_TROUBLE.includes(errorCode)) {
    const errorMessage = `The transaction could not be verified with its coordinator: ${errorName(errorCode)}`;
    return { errorCode: Errors.NOT_ENOUGH_REPLICAS, errorMessage };
  }
  return { errorCode };
}
