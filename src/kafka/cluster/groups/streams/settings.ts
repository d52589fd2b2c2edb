import type { CoordinatorHost } from '../../coordinator-host.js';
import type { Caller } from '../../environment.js';
import { isPaced } from '../consumer/enrol.js';

export function offersStreamsProtocol(host: CoordinatorHost): boolean {
  return (
    host.config.get('group.coordinator.rebalance.protocols').includes('streams') &&
    host.featureLevel('streams.version') >= 1
  );
}

/** An application that runs in real time waits only for a delay that it was given. */
export function initialDelayMs(host: CoordinatorHost, groupId: string, caller: Caller): number {
  const config = host.groupConfig(groupId);
  const applies = isPaced(caller) || !config.isDefault('streams.initial.rebalance.delay.ms');
  return applies ? config.get('streams.initial.rebalance.delay.ms') : 0;
}
