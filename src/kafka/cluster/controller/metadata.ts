import type { Uuid } from '../../protocol/tables.js';
import type { Settings } from '../config/setting.js';
import type { AclRecord } from '../security/acl/acl-store.js';
import type { CredentialRecord } from '../security/credentials.js';
import type { QuotaRecord } from '../security/quota/quota-store.js';

export const NO_LEADER = -1;

export interface BrokerRegistration {
  readonly id: number;
  readonly rack: string | null;
  /** The metadata offset at which this run of the broker registered. */
  readonly epoch: number;
  readonly fenced: boolean;
  readonly inControlledShutdown: boolean;
}

export interface PartitionState {
  /** The first is the preferred leader. During a reassignment, the old and the new ones. */
  readonly replicas: readonly number[];
  readonly isr: readonly number[];
  /** Eligible leader replicas: out of the ISR, yet holding all that is below the high watermark. */
  readonly elr: readonly number[];
  /** While there is no leader, the last one. */
  readonly lastKnownLeader: number;
  readonly adding: readonly number[];
  readonly removing: readonly number[];
  readonly leader: number;
  readonly leaderEpoch: number;
  /** Counts every change, so that one that was based on an older state can be refused. */
  readonly partitionEpoch: number;
}

export type MetadataRecord =
  | AclRecord
  | QuotaRecord
  | CredentialRecord
  | { readonly type: 'broker'; readonly registration: BrokerRegistration }
  | { readonly type: 'broker-removal'; readonly brokerId: number }
  | { readonly type: 'feature'; readonly name: string; readonly level: number }
  | { readonly type: 'client-metrics-settings'; readonly name: string; readonly settings: Settings }
  | { readonly type: 'cluster-settings'; readonly settings: Settings }
  | { readonly type: 'broker-settings'; readonly brokerId: number; readonly settings: Settings }
  | { readonly type: 'group-settings'; readonly groupId: string; readonly settings: Settings }
  /** Creates the topic, or replaces its overrides. */
  | { readonly type: 'topic'; readonly topic: string; readonly id: Uuid; readonly overrides: Settings }
  | { readonly type: 'topic-removal'; readonly topic: string }
  | { readonly type: 'partition'; readonly topic: string; readonly partition: number; readonly state: PartitionState };

/** Records that take effect together. They never change, so all images share them. */
export interface MetadataDelta {
  readonly offset: number;
  readonly records: readonly MetadataRecord[];
}

export function isReassigning({ adding, removing }: PartitionState): boolean {
  return adding.length > 0 || removing.length > 0;
}

export function without(ids: readonly number[], unwanted: readonly number[]): number[] {
  return ids.filter((id) => !unwanted.includes(id));
}
