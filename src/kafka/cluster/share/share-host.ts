import type { CoordinatorHost } from '../coordinator-host.js';
import type { ReplicaHost } from '../replication/replica-host.js';
import type { ShareStateClient } from './state/persister.js';

/** One run of a broker, as the leader of share partitions. */
export type ShareHost = ReplicaHost & ShareStateClient & { readonly host: Pick<CoordinatorHost, 'groupConfig'> };
