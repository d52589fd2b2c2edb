import type { Owner, Timer } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import type { CoordinatorHost } from '../coordinator-host.js';
import { sendMarkers } from './markers.js';
import {
  completed,
  isExhausted,
  isPrepared,
  MAX_EPOCH,
  NO_EPOCH,
  NO_PRODUCER_ID,
  TRANSACTIONS_V2,
  type TransactionMetadata,
  transition,
} from './metadata.js';
import type { PeriodicCheck } from './periodic-check.js';

/** Where a transactional id lives. */
export interface Store {
  readonly host: CoordinatorHost;
  readonly checks: { readonly timeouts: PeriodicCheck; readonly expiry: PeriodicCheck };
  readonly coordinatorEpoch: number;
  /** Stores the metadata, or a tombstone, on all in-sync replicas. `done` gets the error as a client is to see it. */
  write(name: string, metadata: TransactionMetadata | null, done: Done): void;
  forget(name: string): void;
}

export type Done = (errorCode: number) => void;

const FIRST_RETRY_MS = 100;

/** The life of one transactional id: one stored change at a time, and whatever each state makes due. */
export class TransactionalId {
  private readonly host: CoordinatorHost;
  private writing = false;
  private closed = false;
  /** The epoch was moved to fence the producer, and that is not stored yet. A second try must not move it again. */
  private fenceUnstored = false;
  /** Each state has one thing due: a timeout, an expiry, or another try at completion. */
  private timer: Timer | undefined;
  private cancelMarkers: (() => void) | undefined;

  constructor(
    readonly name: string,
    public metadata: TransactionMetadata,
    private readonly store: Store,
  ) {
    this.host = store.host;
  }

  /** While a change is being stored or markers are being written, every other change has to wait. */
  get busy(): boolean {
    return this.writing || isPrepared(this.metadata);
  }

  /** Notes whose transaction it is, and so against whom its timeout runs. */
  usedBy(owner: Owner): void {
    this.host.owners.set(this.ownerKey, owner);
  }

  /** Takes up what the present state calls for. */
  resume(): void {
    this.timer?.cancel();
    if (this.metadata.state === 'Ongoing') this.awaitTimeout();
    else if (isPrepared(this.metadata)) this.writeMarkers();
    else this.awaitExpiry();
  }

  close(): void {
    this.closed = true;
    this.timer?.cancel();
    this.cancelMarkers?.();
  }

  /** The change takes effect only once it is replicated. */
  change(next: TransactionMetadata, done: Done, reason?: string): void {
    this.writing = true;
    this.store.write(this.name, next, (errorCode) => {
      this.writing = false;
      if (errorCode === Errors.NONE) this.enter(next, reason);
      done(errorCode);
    });
  }

  /** Decides the transaction. `done` does not wait for its markers. */
  prepare(committed: boolean, transactionVersion: number, done: Done, reason?: string): void {
    const current = this.metadata;
    const now = this.host.clock.now();
    const movesEpoch = transactionVersion >= TRANSACTIONS_V2;
    const nextProducerId =
      movesEpoch && isExhausted(current.producerEpoch) ? this.host.nextProducerId() : NO_PRODUCER_ID;
    if (nextProducerId === undefined) {
      done(Errors.COORDINATOR_LOAD_IN_PROGRESS);
      return;
    }
    const next = transition(current, now, {
      state: committed ? 'PrepareCommit' : 'PrepareAbort',
      startedAt: current.state === 'Ongoing' ? current.startedAt : now,
      nextProducerId,
      transactionVersion: movesEpoch ? transactionVersion : 0,
      ...(movesEpoch && { producerEpoch: epochAfter(current), lastProducerEpoch: current.producerEpoch }),
    });
    this.change(next, done, reason);
  }

  /** Aborts the ongoing transaction under a new epoch. The cluster's protocol applies, whichever the producer speaks. */
  fence(reason: string, done: Done): void {
    const transactionVersion = this.host.featureLevel('transaction.version');
    if (transactionVersion < TRANSACTIONS_V2 && !this.fenceUnstored) {
      this.metadata = { ...this.metadata, producerEpoch: epochAfter(this.metadata), lastProducerEpoch: NO_EPOCH };
      this.fenceUnstored = true;
    }
    this.prepare(false, transactionVersion, done, reason);
  }

  private get ownerKey(): string {
    return `transaction:${this.name}`;
  }

  private enter(next: TransactionMetadata, reason: string | undefined): void {
    const goesOn = next.state === 'Ongoing' && this.metadata.state === 'Ongoing';
    this.metadata = next;
    if (goesOn) return;
    this.fenceUnstored = false;
    this.announce(next.state, reason);
    this.resume();
  }

  private announce(state: string, reason: string | undefined): void {
    const { producerId, producerEpoch } = this.metadata;
    const event = { type: 'transaction', transactionalId: this.name, state, producerId, producerEpoch } as const;
    this.host.emit(reason === undefined ? event : { ...event, reason });
  }

  private awaitTimeout(dueAt = this.metadata.startedAt + this.metadata.timeoutMs + 1): void {
    const delayMs = this.store.checks.timeouts.msUntilRunAt(dueAt);
    const owners = () => [this.host.owners.get(this.ownerKey)];
    this.timer = this.host.clock.deadline({ kind: 'timeout', delayMs, owners }, () => {
      // The next check finds the transaction again, unless the abort is stored by then.
      this.awaitTimeout(this.host.clock.now());
      if (!this.busy) this.fence(`it was open for more than ${this.metadata.timeoutMs} ms`, () => {});
    });
  }

  private awaitExpiry(): void {
    const dueAt = this.metadata.updatedAt + this.host.config.get('transactional.id.expiration.ms');
    this.timer = this.host.clock.after(this.store.checks.expiry.msUntilRunAt(dueAt), () => {
      this.awaitExpiry();
      if (!this.busy) this.expire();
    });
  }

  private expire(): void {
    this.writing = true;
    this.store.write(this.name, null, (errorCode) => {
      this.writing = false;
      if (errorCode !== Errors.NONE) return;
      this.close();
      this.store.forget(this.name);
      this.host.owners.delete(this.ownerKey);
      this.announce('Dead', 'its transactional id expired');
    });
  }

  private writeMarkers(): void {
    const prepared = this.metadata;
    const outcome = completed(prepared, this.host.clock.now());
    const round = { transactionalId: this.name, prepared, coordinatorEpoch: this.store.coordinatorEpoch };
    this.cancelMarkers = sendMarkers(this.host, round, (written) => {
      const partitions = this.metadata.partitions.filter((partition) => partition !== written);
      this.metadata = { ...this.metadata, partitions };
      if (partitions.length === 0) this.complete(outcome, FIRST_RETRY_MS);
    });
    if (prepared.partitions.length === 0) this.complete(outcome, FIRST_RETRY_MS);
  }

  private complete(outcome: TransactionMetadata, retryMs: number): void {
    this.change(outcome, (errorCode) => {
      if (errorCode !== Errors.COORDINATOR_NOT_AVAILABLE || this.closed) return;
      const nextRetryMs = Math.min(retryMs * 2, this.host.config.get('request.timeout.ms'));
      this.timer = this.host.clock.after(retryMs, () => this.complete(outcome, nextRetryMs));
    });
  }
}

function epochAfter({ producerEpoch }: TransactionMetadata): number {
  return Math.min(producerEpoch + 1, MAX_EPOCH);
}
