import type { Clock, Owner } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import type { GroupConfig } from '../config/group-config.js';
import { GroupError } from '../groups/group-error.js';
import type { Replica } from '../replication/replica.js';
import { Signal } from '../signal.js';
import type { ShareHost } from './share-host.js';
import { SharePartition, type SharePartitionHost } from './share-partition.js';
import { resetOffset } from './start-offset.js';
import { callShareCoordinator } from './state/persister.js';
import { type ShareKey, type ShareState, UNSET } from './state/state-records.js';
import type { StateWrite } from './state/state-shard.js';

/** A broker's time as the one that serves a partition to a share group: from loading its state until it is fenced. */
export class PartitionLead implements SharePartitionHost {
  readonly changed: Signal;
  /** Absent while it loads, and once it has ended. */
  partition: SharePartition | undefined;
  /** Why it could not load. */
  errorCode: number = Errors.NONE;
  private readonly leaderEpoch: number;
  private readonly stopListening: () => void;
  private hasEnded = false;

  constructor(
    readonly node: ShareHost,
    readonly replica: Replica,
    readonly key: ShareKey,
    owner: Owner,
    private readonly onEnd: () => void,
  ) {
    const { leadership, state } = replica;
    this.changed = new Signal(node.clock);
    this.leaderEpoch = state.leaderEpoch;
    this.stopListening = replica.changed.listen(() =>
      replica.leadership === leadership ? this.changed.raise() : this.end(),
    );
    callShareCoordinator(
      node,
      { key, owner, operation: (shard) => shard.takeOver(key, state.leaderEpoch) },
      (outcome) => this.loaded(outcome),
    );
  }

  get clock(): Clock {
    return this.node.clock;
  }

  get groupConfig(): GroupConfig {
    return this.node.host.groupConfig(this.key.groupId);
  }

  write(write: Omit<StateWrite, 'leaderEpoch'>, owner: Owner, done: (refusal?: GroupError) => void): void {
    const { node, key, leaderEpoch } = this;
    callShareCoordinator(
      node,
      { key, owner, operation: (shard) => shard.write(key, { ...write, leaderEpoch }) },
      (outcome) => {
        const errorCode = outcome instanceof GroupError ? asLeaderError(outcome.code) : Errors.NONE;
        if (errorCode === Errors.NOT_LEADER_OR_FOLLOWER || errorCode === Errors.UNKNOWN_TOPIC_OR_PARTITION) this.end();
        done(errorCode === Errors.NONE ? undefined : new GroupError(errorCode));
      },
    );
  }

  end(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.partition?.dropLocks();
    this.partition = undefined;
    this.stopListening();
    this.onEnd();
  }

  private loaded(state: ShareState | GroupError): void {
    if (this.hasEnded) return;
    if (state instanceof GroupError) this.errorCode = asLeaderError(state.code);
    else {
      const startOffset = state.startOffset === UNSET ? resetOffset(this.replica, this.groupConfig) : state.startOffset;
      if (startOffset === undefined) this.errorCode = Errors.OFFSET_NOT_AVAILABLE;
      else this.partition = new SharePartition(this, { ...state, startOffset });
    }
    if (this.partition) this.changed.raise();
    else this.end();
  }
}

/** Clients know nothing of the share coordinator, so its errors are put in a leader's terms. */
function asLeaderError(errorCode: number): number {
  switch (errorCode) {
    case Errors.NOT_COORDINATOR:
    case Errors.COORDINATOR_NOT_AVAILABLE:
    case Errors.COORDINATOR_LOAD_IN_PROGRESS:
      return Errors.COORDINATOR_NOT_AVAILABLE;
    case Errors.FENCED_LEADER_EPOCH:
    case Errors.FENCED_STATE_EPOCH:
      return Errors.NOT_LEADER_OR_FOLLOWER;
    case Errors.UNKNOWN_TOPIC_OR_PARTITION:
      return errorCode;
    default:
      return Errors.UNKNOWN_SERVER_ERROR;
  }
}
