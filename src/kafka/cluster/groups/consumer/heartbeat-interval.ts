import type { GroupConfig } from '../../config/group-config.js';
import type { Caller } from '../../environment.js';
import { isPaced } from './enrol.js';

/** Members learn of every change through heartbeats, so Kafka's five seconds would make real-time tests crawl. */
const REAL_TIME_INTERVAL_MS = 100;

export function heartbeatIntervalMs(
  config: GroupConfig,
  kind: 'consumer' | 'share' | 'streams',
  caller: Caller,
): number {
  const key = `${kind}.heartbeat.interval.ms` as const;
  return config.isDefault(key) && !isPaced(caller) ? REAL_TIME_INTERVAL_MS : config.get(key);
}
