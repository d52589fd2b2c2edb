import type { TopicView } from '../coordinator-host.js';
import type { Caller } from '../environment.js';
import type { Shard } from './shard.js';

/** A record of `__consumer_offsets`. One without a value is a tombstone. */
export interface StateRecord {
  readonly key: Buffer;
  readonly value: Buffer | null;
}

/** What a coordinator knows of a request besides its body. */
export interface Origin {
  readonly version: number;
  readonly caller: Caller;
}

/** Who a request claims to come from. */
export interface MemberIdentity {
  readonly memberId: string;
  readonly groupInstanceId: string | null;
}

export interface Committer extends MemberIdentity, Origin {
  /** The generation or the member epoch. Negative from a client that is no member. */
  readonly generation: number;
  readonly transactional: boolean;
}

/** Throws where the committer may not commit for this partition. */
export type PartitionCheck = (topic: TopicView, partition: number) => void;

/** What offsets, expiry and the admin APIs need of any kind of group. Refusals are thrown as `GroupError`. */
export interface Group {
  readonly id: string;
  /** As ListGroups names it. */
  readonly type: string;
  /** Kafka's name for it. */
  readonly state: string;
  /** The generation, or the group epoch. */
  readonly generation: number;
  readonly protocolType: string;
  readonly members: ReadonlyMap<string, unknown>;
  readonly isEmpty: boolean;
  /** It stays even with no members and no offsets. */
  readonly neverExpires?: true;

  /** Sets the timers of a group that was just replayed. */
  resume(shard: Shard): void;
  /** Answers the requests that wait on the group, as it is about to be dropped from memory. */
  dismissWaiting?(errorCode: number): void;
  /** The records that delete it, but not its offsets. */
  tombstones(): StateRecord[];

  /** May leave part of the decision to a check of each partition. */
  admitCommit(shard: Shard, committer: Committer): PartitionCheck | undefined;
  admitOffsetFetch?(memberId: string | null, memberEpoch: number): void;
  admitOffsetDelete?(): void;
  /** Offsets of such a topic neither expire nor can be deleted. */
  isSubscribedTo(topic: string): boolean;
  /** From when the retention of an offset counts, or `undefined` while the group's offsets are all kept. */
  retentionStart(commitTimestamp: number): number | undefined;
}
