import { Errors } from '../../protocol/error-codes.js';
import type { CoordinatorHost, StatePartition } from '../coordinator-host.js';
import { newMetadata, type TransactionMetadata } from './metadata.js';
import { replay, stateBatch } from './state-records.js';
import { type Store, TransactionalId } from './transactional-id.js';

/** What a client is told when its transaction's state could not be stored. Other errors pass as they are. */
const WRITE_ERRORS = new Map<number, number>([
  [Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.COORDINATOR_NOT_AVAILABLE],
  [Errors.NOT_ENOUGH_REPLICAS, Errors.COORDINATOR_NOT_AVAILABLE],
  [Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND, Errors.COORDINATOR_NOT_AVAILABLE],
  [Errors.REQUEST_TIMED_OUT, Errors.COORDINATOR_NOT_AVAILABLE],
  [Errors.NOT_LEADER_OR_FOLLOWER, Errors.NOT_COORDINATOR],
  [Errors.MESSAGE_TOO_LARGE, Errors.UNKNOWN_SERVER_ERROR],
  [Errors.RECORD_LIST_TOO_LARGE, Errors.UNKNOWN_SERVER_ERROR],
]);

/** The transactional ids of one partition of `__transaction_state`, for one epoch of its leadership. */
export class StateShard implements Store {
  readonly ids = new Map<string, TransactionalId>();
  status: 'loading' | 'active' | 'closed' = 'loading';

  constructor(
    readonly host: CoordinatorHost,
    readonly checks: Store['checks'],
    private readonly log: StatePartition,
  ) {}

  get coordinatorEpoch(): number {
    return this.log.leaderEpoch;
  }

  load(): void {
    const { topic, partition } = this.log;
    this.host.steps.pass({ name: 'coordinator-load', broker: this.host.brokerId, topic, partition }, () => {
      if (this.status === 'closed') return;
      for (const [name, metadata] of replay(this.log.batches())) {
        this.ids.set(name, new TransactionalId(name, metadata, this));
      }
      this.status = 'active';
      for (const id of this.ids.values()) id.resume();
    });
  }

  close(): void {
    this.status = 'closed';
    for (const id of this.ids.values()) id.close();
    this.ids.clear();
  }

  /** `undefined` while no producer id can be had. Nothing is stored until the id gets its first epoch. */
  create(name: string, timeoutMs: number): TransactionalId | undefined {
    const producerId = this.host.nextProducerId();
    if (producerId === undefined) return undefined;
    const id = new TransactionalId(name, newMetadata(producerId, timeoutMs, this.host.clock.now()), this);
    this.ids.set(name, id);
    id.resume();
    return id;
  }

  forget(name: string): void {
    this.ids.delete(name);
  }

  write(name: string, metadata: TransactionMetadata | null, done: (errorCode: number) => void): void {
    const { host } = this;
    const batch = stateBatch(name, metadata, host.featureLevel('transaction.version'), host.clock.now());
    const timeoutMs = metadata?.timeoutMs ?? host.config.get('request.timeout.ms');
    const settled = (errorCode: number) => {
      if (errorCode === Errors.NONE && this.status === 'closed') done(Errors.NOT_COORDINATOR);
      else done(WRITE_ERRORS.get(errorCode) ?? errorCode);
    };
    const { errorCode } = this.log.append(batch, timeoutMs, settled);
    if (errorCode !== Errors.NONE) settled(errorCode);
  }
}
