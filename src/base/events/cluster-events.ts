export interface TopicEvent {
  readonly type: 'topic';
  readonly topic: string;
  readonly change: 'created' | 'deleted';
}

export interface PartitionEvent {
  readonly type: 'partition';
  readonly topic: string;
  readonly partition: number;
  readonly leader: number | null;
  readonly leaderEpoch: number;
  readonly isr: readonly number[];
}

/** What the controller made of a broker. */
export interface MembershipEvent {
  readonly type: 'membership';
  readonly broker: number;
  readonly change: 'fenced' | 'unfenced';
}

/** A replica dropped the records from `to` up to `from`. */
export interface TruncationEvent {
  readonly type: 'truncation';
  readonly broker: number;
  readonly topic: string;
  readonly partition: number;
  readonly from: number;
  readonly to: number;
}

export type ClusterEvent = TopicEvent | PartitionEvent | MembershipEvent | TruncationEvent;
