import { type Address, formatAddress } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { Blueprint } from '../../kafka/cluster/blueprint.js';
import { smallClusterSettings } from '../../kafka/cluster/config/small-cluster.js';
import { clientListenerSettings, nodeSecuritySettings, superUserSettings } from './security-settings.js';

/** A listener: where its node binds it, and where others are told to find it. */
export interface Listener {
  readonly bound: Address;
  readonly advertised: Address;
}

export interface BrokerWiring {
  readonly id: number;
  readonly logDirectory: string;
  /** By their names in Kafka's settings. */
  readonly clients: Readonly<Record<string, Listener>>;
  readonly internal: Listener;
  readonly controller: Address;
}

const RESERVED_SETTINGS = new Set([
  'advertised.listeners',
  'broker.id',
  'controller.listener.names',
  'controller.quorum.bootstrap.servers',
  'controller.quorum.voters',
  'inter.broker.listener.name',
  'listener.security.protocol.map',
  'listeners',
  'log.dir',
  'log.dirs',
  'metadata.log.dir',
  'node.id',
  'process.roles',
  'security.inter.broker.protocol',
]);

export function refuseReservedSettings(config: Blueprint['config']): void {
  const key = Object.keys(config).find((name) => RESERVED_SETTINGS.has(name));
  if (key === undefined) return;
  throw new InvalidOptionError('config', `"${key}" is set by kafka-double when it launches real Kafka. Leave it out.`);
}

/** Brokers and controllers share one space of ids. */
export function controllerIdOf({ brokerIds }: Blueprint): number {
  return Math.max(1000, ...brokerIds.map((id) => id + 1));
}

export function brokerSettings(blueprint: Blueprint, wiring: BrokerWiring): Record<string, string> {
  const { id, clients, internal } = wiring;
  const list = (side: keyof Listener) =>
    Object.entries({ ...clients, INTERNAL: internal })
      .map(([name, listener]) => `${name}://${formatAddress(listener[side])}`)
      .join(',');
  const rack = blueprint.racks.get(id);
  return {
    'process.roles': 'broker',
    'node.id': String(id),
    listeners: list('bound'),
    'advertised.listeners': list('advertised'),
    'inter.broker.listener.name': 'INTERNAL',
    ...clientListenerSettings(blueprint),
    ...commonSettings(blueprint, wiring.controller, wiring.logDirectory),
    ...(rack === undefined ? {} : { 'broker.rack': rack }),
  };
}

/**
 * The controller gets the brokers' settings too, since it applies many of them: defaults for new topics, sessions,
 * elections.
 */
export function controllerSettings(
  blueprint: Blueprint,
  { bound, advertised }: Listener,
  logDirectory: string,
): Record<string, string> {
  return {
    'process.roles': 'controller',
    'node.id': String(controllerIdOf(blueprint)),
    listeners: `CONTROLLER://${formatAddress(bound)}`,
    'advertised.listeners': `CONTROLLER://${formatAddress(advertised)}`,
    ...commonSettings(blueprint, advertised, logDirectory),
  };
}

function commonSettings(blueprint: Blueprint, controller: Address, logDirectory: string): Record<string, string> {
  return {
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `${controllerIdOf(blueprint)}@${formatAddress(controller)}`,
    ...nodeSecuritySettings(blueprint),
    'log.dirs': logDirectory,
    ...smallClusterSettings(blueprint.brokerIds.length),
    ...blueprint.config,
    ...superUserSettings(blueprint),
  };
}
