import type { Clock } from '../../../base/clock.js';
import type { BrokerConfig } from '../config/broker-config.js';
import type { TopicConfig } from '../config/topic-config.js';

export interface LogOptions {
  readonly topic: string;
  readonly partition: number;
  /** For its segments' jitter, which differs from replica to replica. */
  readonly seed: string;
  /** A log sets no timers, so it can outlive a run of its broker. */
  readonly clock: Pick<Clock, 'now'>;
  readonly config: () => TopicConfig;
  readonly brokerConfig: BrokerConfig;
}
