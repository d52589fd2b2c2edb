import type { Timer } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import { NO_LEADER, type PartitionState } from '../controller/metadata.js';
import type { PartitionImage, TopicImage } from '../controller/metadata-image.js';
import type { ReplicaLog } from '../log/replica-log.js';
import { Signal } from '../signal.js';
import { catchUp } from './follower.js';
import { Housekeeping } from './housekeeping.js';
import { Leadership } from './leadership.js';
import type { ReplicaHost } from './replica-host.js';

/** One partition on one run of a broker, as its leader or as a follower. */
export class Replica {
  readonly topic: TopicImage;
  readonly partition: number;
  /** Its log, its high watermark or its role changed. */
  readonly changed: Signal;
  readonly housekeeping: Housekeeping;
  /** The newest that the broker has heard, from the metadata or in answer to its own proposal. */
  state: PartitionState;
  /** Present while it leads. It lasts through new epochs in which the leader stays the same. */
  leadership: Leadership | undefined;
  private poll: Timer | undefined;
  private fetchDue = false;
  private closed = false;

  constructor(
    readonly node: ReplicaHost,
    { topic, partition, state }: PartitionImage,
    readonly log: ReplicaLog,
  ) {
    this.topic = topic;
    this.partition = partition;
    this.state = state;
    this.changed = new Signal(node.clock);
    this.housekeeping = new Housekeeping(this);
    this.takeRole();
  }

  update(state: PartitionState): void {
    if (state.partitionEpoch <= this.state.partitionEpoch) return;
    this.state = state;
    this.takeRole();
    this.changed.raise();
  }

  close(): void {
    this.closed = true;
    this.poll?.cancel();
    this.housekeeping.end();
    this.resign();
    this.node.replicas.setBlocked(this, false);
    this.changed.raise();
  }

  /** The error for a request that names the leader epoch which its sender knows. -1 names none. */
  checkAccess(currentLeaderEpoch: number, { leaderOnly }: { leaderOnly: boolean }): number {
    if (currentLeaderEpoch !== -1 && currentLeaderEpoch !== this.state.leaderEpoch) {
      return currentLeaderEpoch < this.state.leaderEpoch ? Errors.FENCED_LEADER_EPOCH : Errors.UNKNOWN_LEADER_EPOCH;
    }
    return leaderOnly && !this.leadership ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.NONE;
  }

  /** A follower first asks for the high watermark, since nothing above that is cleaned. */
  compactNow(): void {
    this.fetch(true);
    this.log.roll();
    this.log.clean();
    this.housekeeping.reconsider();
  }

  fetchSoon(): void {
    if (this.fetchDue) return;
    this.fetchDue = true;
    this.node.clock.defer(() => {
      this.fetchDue = false;
      this.fetch(false);
    });
  }

  /** A fetch that finds no records is answered after `replica.fetch.wait.max.ms`. */
  awaitEndOfPoll(): void {
    const delayMs = this.node.config.get('replica.fetch.wait.max.ms');
    // As a deadline that no client owns, it slows no wait down.
    this.poll ??= this.node.clock.deadline({ kind: 'timeout', delayMs, owners: () => [] }, () => {
      this.poll = undefined;
      this.fetch(true);
    });
  }

  private fetch(hasPollEnded: boolean): void {
    const follows = !this.closed && !this.leadership && this.state.leader !== NO_LEADER;
    this.node.replicas.setBlocked(this, follows && !catchUp(this, hasPollEnded));
  }

  private takeRole(): void {
    if (this.state.leader === this.node.id) {
      this.leadership ??= new Leadership(this);
      this.leadership.stateChanged();
    } else {
      this.resign();
      this.fetchSoon();
    }
  }

  private resign(): void {
    this.leadership?.end();
    this.leadership = undefined;
  }
}
