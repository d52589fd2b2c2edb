import type { Clock, Owner } from '../../base/clock.js';
import type { ModelEvent } from '../../base/events/events.js';
import type { Random } from '../../base/random.js';
import type { Steps } from '../../base/steps.js';
import type { Settings } from './config/setting.js';

/** All that the model knows of the world outside it. */
export interface Environment {
  readonly clock: Clock;
  readonly random: Random;
  readonly steps: Steps;
  /**
   * Who last acted as a member or a transactional id, under a key of the coordinator's choosing. It outlives any
   * broker, so that a new coordinator knows whose deadlines it is setting.
   */
  readonly owners: Map<string, Owner>;
  /** Values that stand in for Kafka's defaults of one group's settings. Whatever was set goes before them. */
  groupDefaults?(groupId: string): Settings | undefined;
  emit(event: ModelEvent): void;
}

/** Who sent a request. */
export interface Caller {
  /** Empty where the request has none. */
  readonly clientId: string;
  /** As Kafka shows it: `/127.0.0.1`. */
  readonly clientHost: string;
  /** As Kafka writes it: `User:alice`. */
  readonly principal: string;
  readonly owner: Owner;
}
