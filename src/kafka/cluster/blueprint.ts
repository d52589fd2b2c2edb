import type { KafkaVersion } from './releases/releases.js';
import type { Security } from './security/listeners.js';

/** What a cluster is made from, whether in memory or for real. */
export interface Blueprint {
  /** In ascending order. */
  readonly brokerIds: readonly number[];
  /** Static settings of every broker, on top of `smallClusterSettings`. */
  readonly config: Readonly<Record<string, string>>;
  /** `broker.rack` by broker id, for those that have one. */
  readonly racks: ReadonlyMap<number, string>;
  /** Feature levels that differ from a newly formatted cluster's, such as `transaction.version`. */
  readonly features: Readonly<Record<string, number>>;
  /** One plaintext listener by default. */
  readonly security?: Security;
  /** The release that the double passes for, where that is not the newest. */
  readonly version?: KafkaVersion;
}
