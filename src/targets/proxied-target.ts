import type { Address } from '../base/address.js';
import { ProxyUpstream } from '../intercept/kafka/proxy-upstream.js';
import type { Route } from '../intercept/kafka/route.js';
import { BrokerConfig } from '../kafka/cluster/config/broker-config.js';
import type { Arrival } from '../kafka/cluster/security/listeners.js';
import type { Target } from './target.js';

export interface ReachableCluster extends Pick<Target, 'kind' | 'machines' | 'stop'> {
  readonly addresses: ReadonlyMap<number, Address>;
  /** Where there is more than one way into a broker. */
  routeTo?(brokerId: number, arrival: Arrival | undefined): Route;
}

/** Real brokers, wherever they run, behind the same listeners and faults as the double. */
export function proxiedTarget(cluster: ReachableCluster, config: Readonly<Record<string, string>>): Target {
  const { machines } = cluster;
  const down = new Set<number>();
  const listeners: (() => void)[] = [];
  const note = (id: number, state: 'up' | 'down') => () => {
    if (state === 'down') down.add(id);
    else down.delete(id);
    for (const listener of listeners) listener();
  };
  return {
    kind: cluster.kind,
    isProxied: true,
    brokerIds: [...cluster.addresses.keys()].sort((a, b) => a - b),
    maxRequestBytes: new BrokerConfig(config).get('socket.request.max.bytes'),
    machines: {
      stopBroker: (id) => machines.stopBroker(id).then(note(id, 'down')),
      crashBroker: (id, options) => machines.crashBroker(id, options).then(note(id, 'down')),
      startBroker: (id) => machines.startBroker(id).then(note(id, 'up')),
      isolateBroker: (id) => machines.isolateBroker(id),
      stallReplication: (id) => machines.stallReplication(id),
      healBroker: (id) => machines.healBroker(id),
      stopController: () => machines.stopController(),
      startController: () => machines.startController(),
      readMetadataLog: () => machines.readMetadataLog(),
    },
    // Clients try another broker when they are refused, but not always when they are hung up on.
    accepts: (brokerId) => !down.has(brokerId),
    onBrokersChanged: (listener) => void listeners.push(listener),
    connect(brokerId, peer) {
      const address = cluster.addresses.get(brokerId);
      if (!address) throw new RangeError(`The cluster has no broker ${brokerId}`);
      return new ProxyUpstream(cluster.routeTo?.(brokerId, peer.arrival) ?? address, peer);
    },
    stop: () => cluster.stop(),
  };
}
