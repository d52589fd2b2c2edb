import type { RecordBatch } from '../../../protocol/records/record-batch.js';
import type { ReplicaLog } from '../replica-log.js';

export type VerifiedProducer = Parameters<ReplicaLog['beginVerification']>[0];

/** A producer's first write to a partition in a transaction, while its coordinator is asked about it. */
export interface Verification {
  readonly startedAt: number;
  readonly transactionsV2: boolean;
  producerEpoch: number;
  /** So that a later batch cannot overtake one that was told to try again. */
  lowestSequence: number;
  confirmed: boolean;
}

/** Keeps a write that was delayed past its transaction's end from opening a transaction that nobody will end. */
export class Verifications {
  private readonly byProducer = new Map<number, Verification>();

  get(producerId: number): Verification | undefined {
    return this.byProducer.get(producerId);
  }

  /** Gives the function that confirms it. That has no effect once a marker has ended this verification. */
  begin({ producerId, producerEpoch, baseSequence, transactionsV2 }: VerifiedProducer, now: number): () => void {
    const verification = this.byProducer.get(producerId) ?? {
      startedAt: now,
      transactionsV2,
      producerEpoch,
      lowestSequence: baseSequence,
      confirmed: false,
    };
    this.byProducer.set(producerId, verification);
    const isEarlier = producerEpoch === verification.producerEpoch && baseSequence < verification.lowestSequence;
    if (isEarlier || producerEpoch > verification.producerEpoch) {
      verification.producerEpoch = producerEpoch;
      verification.lowestSequence = baseSequence;
    }
    return () => {
      verification.confirmed = true;
    };
  }

  appended(batch: RecordBatch): void {
    const verification = batch.isTransactional ? this.byProducer.get(batch.producerId) : undefined;
    if (!verification) return;
    // Under version 2 a marker carries the epoch of the next transaction, whose verification may have begun.
    const belongsToNext =
      verification.transactionsV2 && batch.isControl && batch.producerEpoch === verification.producerEpoch;
    if (!belongsToNext) this.byProducer.delete(batch.producerId);
  }

  dropStartedBy(time: number): void {
    for (const [producerId, { startedAt }] of this.byProducer) {
      if (startedAt <= time) this.byProducer.delete(producerId);
    }
  }
}
