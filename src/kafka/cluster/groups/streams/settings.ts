import type { CoordinatorHost } from '../../coordinator-host.js';

export function offersStreamsProtocol(host: CoordinatorHost): boolean {
  return (
    host.config.get('group.coordinator.rebalance.protocols').includes('streams') &&
    host.featureLevel('streams.version') >= 1
  );
}
