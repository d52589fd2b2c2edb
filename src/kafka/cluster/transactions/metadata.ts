import type { TopicPartition } from '../coordinator-host.js';

/** In the order of their numbers in `__transaction_state`. The last two are names only: none is ever stored. */
export const TRANSACTION_STATES = [
  'Empty',
  'Ongoing',
  'PrepareCommit',
  'PrepareAbort',
  'CompleteCommit',
  'CompleteAbort',
  'Dead',
  'PrepareEpochFence',
] as const;
export type TransactionState = (typeof TRANSACTION_STATES)[number];

export const NO_PRODUCER_ID = -1;
export const NO_EPOCH = -1;
export const MAX_EPOCH = 32_767;

/** The level of `transaction.version` from which every transaction has an epoch of its own (KIP-890). */
export const TRANSACTIONS_V2 = 2;

export interface Producer {
  readonly producerId: number;
  readonly producerEpoch: number;
}

export const NO_PRODUCER: Producer = { producerId: NO_PRODUCER_ID, producerEpoch: NO_EPOCH };

/** All that a coordinator knows of a transactional id. */
export interface TransactionMetadata extends Producer {
  readonly state: TransactionState;
  /** The producer id before the last change, which tells a retry across a change of id from a stranger. */
  readonly previousProducerId: number;
  /** The id that takes over when this transaction completes, because it used the last epoch. */
  readonly nextProducerId: number;
  /** The epoch with which a bump may be asked for again. It is not stored, so a failover forgets it. */
  readonly lastProducerEpoch: number;
  readonly timeoutMs: number;
  readonly partitions: readonly TopicPartition[];
  readonly startedAt: number;
  readonly updatedAt: number;
  readonly transactionVersion: number;
}

/** A transactional id that has been given a producer id, and no epoch yet. */
export function newMetadata(producerId: number, timeoutMs: number, now: number): TransactionMetadata {
  return {
    state: 'Empty',
    producerId,
    producerEpoch: NO_EPOCH,
    previousProducerId: NO_PRODUCER_ID,
    nextProducerId: NO_PRODUCER_ID,
    lastProducerEpoch: NO_EPOCH,
    timeoutMs,
    partitions: [],
    startedAt: -1,
    updatedAt: now,
    transactionVersion: 0,
  };
}

export function transition(
  from: TransactionMetadata,
  now: number,
  changes: Partial<TransactionMetadata>,
): TransactionMetadata {
  return { ...from, previousProducerId: from.producerId, updatedAt: now, ...changes };
}

/** What a prepared transaction becomes once its markers are written. */
export function completed(prepared: TransactionMetadata, now: number): TransactionMetadata {
  return transition(prepared, now, {
    state: prepared.state === 'PrepareCommit' ? 'CompleteCommit' : 'CompleteAbort',
    ...producerAfter(prepared),
    nextProducerId: NO_PRODUCER_ID,
    partitions: [],
  });
}

/** Who writes the transaction that follows a prepared one. */
export function producerAfter({ producerId, producerEpoch, nextProducerId }: TransactionMetadata): Producer {
  return nextProducerId === NO_PRODUCER_ID
    ? { producerId, producerEpoch }
    : { producerId: nextProducerId, producerEpoch: 0 };
}

/** No client is given the very last epoch, which is kept for fencing it. */
export function isExhausted(epoch: number): boolean {
  return epoch >= MAX_EPOCH - 1;
}

export function isPrepared({ state }: TransactionMetadata): boolean {
  return state === 'PrepareCommit' || state === 'PrepareAbort';
}

export function isComplete({ state }: TransactionMetadata): boolean {
  return state === 'CompleteCommit' || state === 'CompleteAbort';
}
