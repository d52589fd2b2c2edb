import type { Timer } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import { TopicConfig } from '../config/topic-config.js';
import { alterIsr, type IsrProposal } from '../controller/alter-isr.js';
import { without } from '../controller/metadata.js';
import type { AppendOptions, AppendResult } from '../log/replica-log.js';
import type { Replica } from './replica.js';

const UNKNOWN_OFFSET = -1;

/** What a leader knows of a follower, which is only what its fetches said. */
interface FollowerProgress {
  logEndOffset: number;
  /** When it last had the whole log. It only counts while the follower is behind. */
  caughtUpAt: number;
}

/** A replica's time as the leader: it appends, moves the high watermark, and keeps the ISR. */
export class Leadership {
  /** The log's end when the current epoch began. */
  epochStartOffset = 0;
  private leaderEpoch = -1;
  private readonly followers = new Map<number, FollowerProgress>();
  private readonly followerStartOffsets = new Map<number, number>();
  /** Sent to the controller. Until it is settled, a record must reach the old members and the new. */
  private proposal: IsrProposal | undefined;
  private lagTimer: Timer | undefined;
  private ended = false;

  constructor(private readonly replica: Replica) {}

  /** The controller changed the partition, which also settles any proposal. */
  stateChanged(): void {
    const { state, log, node } = this.replica;
    if (state.leaderEpoch !== this.leaderEpoch) {
      this.leaderEpoch = state.leaderEpoch;
      this.epochStartOffset = log.logEndOffset;
      log.assignEpoch(state.leaderEpoch);
    }
    for (const id of this.followers.keys()) if (!state.replicas.includes(id)) this.followers.delete(id);
    const untouched = state.partitionEpoch === 0 && state.isr.length === state.replicas.length;
    for (const id of without(state.replicas, [node.id, ...this.followers.keys()])) {
      this.followers.set(id, { logEndOffset: untouched ? 0 : UNKNOWN_OFFSET, caughtUpAt: node.clock.now() });
    }
    this.proposal = undefined;
    if (!untouched) this.reconsider();
  }

  /** Something that the high watermark or the ISR depends on may have changed. */
  reconsider(): void {
    this.advanceHighWatermark();
    this.wakeFollowers();
  }

  end(): void {
    this.ended = true;
    this.lagTimer?.cancel();
  }

  append(batch: RecordBatch, acks: number, options: Omit<AppendOptions, 'leaderEpoch'>): AppendResult {
    const { log, state, node } = this.replica;
    if (acks === -1 && state.isr.length < this.minIsr) {
      return { ok: false, errorCode: Errors.NOT_ENOUGH_REPLICAS, errorMessage: null, recordErrors: [] };
    }
    for (const [id, follower] of this.followers) {
      if (follower.logEndOffset !== log.logEndOffset) continue;
      const lastFetchAt = node.interconnect.fetchesBlockedSince(id, node.id) ?? node.clock.now();
      follower.caughtUpAt = Math.max(follower.caughtUpAt, lastFetchAt);
    }
    const result = log.appendAsLeader(batch, { leaderEpoch: this.leaderEpoch, ...options });
    if (result.ok) {
      this.replica.changed.raise();
      this.reconsider();
    }
    return result;
  }

  /** What a producer with acks=all is told about the records before `endOffset`, or `undefined` while it must wait. */
  acknowledgement(endOffset: number): number | undefined {
    if (this.ended) return Errors.NOT_LEADER_OR_FOLLOWER;
    if (this.replica.log.highWatermark < endOffset) return undefined;
    return this.maximalIsr.length < this.minIsr ? Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND : Errors.NONE;
  }

  followerFetched(id: number, brokerEpoch: number, logEndOffset: number): void {
    const { state, node } = this.replica;
    this.followers.set(id, { logEndOffset, caughtUpAt: node.clock.now() });
    const eligible = node.metadata.isActive(id) && node.metadata.broker(id)?.epoch === brokerEpoch;
    if (!this.proposal && !state.isr.includes(id) && eligible) this.propose([...state.isr, id], { id, brokerEpoch });
    if (this.advanceHighWatermark()) this.wakeFollowers();
  }

  followerStartsAt(id: number, logStartOffset: number): void {
    if (this.followerStartOffsets.get(id) === logStartOffset) return;
    this.followerStartOffsets.set(id, logStartOffset);
    this.replica.changed.raise();
  }

  /** No live replica has a record below this. */
  get lowWatermark(): number {
    const { node, log } = this.replica;
    const live = [...this.followers.keys()].filter((id) => node.metadata.liveBroker(id));
    return Math.min(log.logStartOffset, ...live.map((id) => this.followerStartOffsets.get(id) ?? UNKNOWN_OFFSET));
  }

  /** The followers in the ISR that can serve a consumer at `offset`, the most complete first. */
  followersWith(offset: number): number[] {
    return [...this.followers]
      .filter(([id, { logEndOffset }]) => logEndOffset >= offset && this.replica.state.isr.includes(id))
      .sort(([, a], [, b]) => b.logEndOffset - a.logEndOffset)
      .map(([id]) => id);
  }

  private get minIsr(): number {
    const { node, topic, state } = this.replica;
    return Math.min(new TopicConfig(node.config, topic.overrides).get('min.insync.replicas'), state.replicas.length);
  }

  private get maximalIsr(): readonly number[] {
    return this.proposal?.joining ? this.proposal.isr : this.replica.state.isr;
  }

  /** Below the minimum ISR it stands still, which is what keeps the eligible leader replicas complete. */
  private advanceHighWatermark(): boolean {
    const { log, state } = this.replica;
    let replicated = log.logEndOffset;
    for (const id of this.maximalIsr)
      replicated = Math.min(replicated, this.followers.get(id)?.logEndOffset ?? replicated);
    if (replicated <= log.highWatermark || state.isr.length < this.minIsr) return false;
    log.setHighWatermark(replicated);
    this.replica.changed.raise();
    return true;
  }

  private wakeFollowers(): void {
    const { node, topic, partition } = this.replica;
    if (this.followers.size === 0) return;
    node.clock.defer(() => {
      for (const id of this.followers.keys()) node.interconnect.node(id)?.replicas.wake(topic.id, partition);
      // By then the healthy ones have fetched.
      node.clock.defer(() => this.watchLag());
    });
  }

  /** Sets a timer for when the first follower will have been behind for too long, and then drops it from the ISR. */
  private watchLag(): void {
    const { node } = this.replica;
    this.lagTimer?.cancel();
    const dueAt = Math.min(...this.lagDeadlines().map((deadline) => deadline.dueAt));
    if (!Number.isFinite(dueAt)) return;
    this.lagTimer = node.clock.after(dueAt - node.clock.now(), () => {
      const lagging = this.lagDeadlines().flatMap((deadline) => (deadline.dueAt <= dueAt ? [deadline.id] : []));
      if (lagging.length > 0) this.propose(without(this.replica.state.isr, lagging));
      else this.watchLag();
    });
  }

  /** A follower that has the whole log is in sync, however long ago it last fetched. */
  private lagDeadlines(): { id: number; dueAt: number }[] {
    const { node, log, state } = this.replica;
    if (this.ended || this.proposal) return [];
    return [...this.followers]
      .filter(([id, { logEndOffset }]) => logEndOffset !== log.logEndOffset && state.isr.includes(id))
      .map(([id, { caughtUpAt }]) => ({ id, dueAt: caughtUpAt + node.config.get('replica.lag.time.max.ms') }));
  }

  private propose(members: readonly number[], joining?: IsrProposal['joining']): void {
    const { node, topic, partition, state } = this.replica;
    // Kafka's leader keeps them in a hash set, which lists small ids in order.
    const isr = members.toSorted((a, b) => a - b);
    const proposal = { topicId: topic.id, partition, partitionEpoch: state.partitionEpoch, isr, joining };
    this.proposal = proposal;
    node.controller.ask(
      (controller) => alterIsr(controller, proposal),
      (answer) => {
        if (this.ended || this.proposal !== proposal || answer === 'stale') return;
        if (answer === 'ineligible') {
          this.proposal = undefined;
          if (this.advanceHighWatermark()) this.wakeFollowers();
          else this.watchLag();
        } else {
          this.replica.update(answer);
          node.interconnect.anythingChanged.raise();
        }
      },
    );
  }
}
