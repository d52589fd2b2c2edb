import { InvalidOptionError } from '../../../../base/errors.js';
import type { BrokerConfig } from '../../config/broker-config.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import { ASSIGNORS } from './target.js';

export function offersConsumerProtocol(host: CoordinatorHost): boolean {
  return (
    host.config.get('group.coordinator.rebalance.protocols').includes('consumer') &&
    host.featureLevel('group.version') >= 1
  );
}

/** Refuses the combinations with which Kafka would not start. */
export function checkConsumerGroupSettings(config: BrokerConfig): void {
  const unknown = config.get('group.consumer.assignors').find((name) => !ASSIGNORS.has(name));
  if (unknown !== undefined) {
    const known = [...ASSIGNORS.keys()].join(' and ');
    throw new InvalidOptionError(
      'config',
      `"group.consumer.assignors" names "${unknown}", but the double has only ${known}.`,
    );
  }
}
