import type { Data } from '../../../protocol/data.js';
import type { PartitionKey } from './partitions.js';

export const JOIN_EPOCH = 0;
export const LEAVE_EPOCH = -1;
/** A static member that will be back. Its partitions stay reserved. */
export const AWAY_EPOCH = -2;

/** In the order of their numbers in a record. */
export const MEMBER_STATES = ['stable', 'revoking', 'awaiting-release'] as const;

/** What a member has said of itself. `classicMemberMetadata` is set while it speaks the classic protocol. */
export type Profile = Readonly<Data<'ConsumerGroupMemberMetadataValue'>>;

/** Partitions, each with the epoch in which the member got it. */
export type Holdings = ReadonlyMap<PartitionKey, number>;

/** How far a member has come towards its target. */
export interface Progress {
  readonly epoch: number;
  readonly previousEpoch: number;
  readonly state: (typeof MEMBER_STATES)[number];
  readonly assigned: Holdings;
  /** Taken from it, but its own until it confirms that it has let go. */
  readonly revoking: Holdings;
}

/** Each of the three parts is a record. None is ever changed in place. */
export interface ConsumerMember {
  readonly memberId: string;
  readonly profile: Profile;
  readonly progress: Progress;
  /** `undefined` until an assignment has been computed with this member in the group. */
  readonly target: ReadonlySet<PartitionKey> | undefined;
}

export function newMember(memberId: string): ConsumerMember {
  return {
    memberId,
    profile: {
      instanceId: null,
      rackId: null,
      clientId: '',
      clientHost: '',
      subscribedTopicNames: [],
      subscribedTopicRegex: '',
      rebalanceTimeoutMs: -1,
      serverAssignor: null,
      classicMemberMetadata: null,
    },
    progress: { epoch: JOIN_EPOCH, previousEpoch: -1, state: 'stable', assigned: new Map(), revoking: new Map() },
    target: undefined,
  };
}

export function isClassic({ profile }: ConsumerMember): boolean {
  return profile.classicMemberMetadata !== null;
}

export function isReconciled({ progress }: ConsumerMember, assignmentEpoch: number): boolean {
  return progress.state === 'stable' && progress.epoch === assignmentEpoch;
}

export function holdings(partitions: Iterable<PartitionKey>, epoch: number): Holdings {
  return new Map(Array.from(partitions, (partition) => [partition, epoch]));
}

/** Subscriptions are sets, and are kept sorted so that equal ones compare equal. */
export function topicNameSet(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}
