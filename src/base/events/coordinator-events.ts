export interface GroupEvent {
  readonly type: 'group';
  readonly group: string;
  /** Kafka's name for the state that the group entered. */
  readonly state: string;
  /** The generation, or the group epoch. */
  readonly generation: number;
  readonly members: readonly string[];
  readonly reason?: string;
}

export interface TransactionEvent {
  readonly type: 'transaction';
  readonly transactionalId: string;
  /** Kafka's name for the state that the transaction entered. */
  readonly state: string;
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly reason?: string;
}

export type CoordinatorEvent = GroupEvent | TransactionEvent;
