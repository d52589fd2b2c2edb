import { InvalidOptionError } from '../../base/errors.js';
import type { Advertised, Layout, PlacedListener } from '../../intercept/net/layout.js';
import {
  CLIENT_AUTH_MODES,
  type ClientAuth,
  SASL_MECHANISMS,
  type SaslMechanism,
  SECURITY_PROTOCOLS,
  type SecurityProtocol,
  usesSasl,
  usesTls,
} from '../../kafka/cluster/security/listeners.js';
import { checkChoice, checkKeys, invalid, isObject } from '../handles/arguments.js';
import { readAdvertised, readPorts } from './read-placement.js';
import type { ListenerOptions, SecurityOptions } from './security-options.js';

const KEYS = ['protocol', 'mechanisms', 'clientAuth', 'port', 'advertise'] satisfies (keyof ListenerOptions)[];

/** What the cluster's own options give a listener that does not say. Ports are for the first only. */
export interface Inherited {
  readonly brokers: number;
  readonly mechanisms: readonly SaslMechanism[];
  readonly clientAuth: ClientAuth;
  readonly ports: readonly number[];
  readonly advertised: readonly Advertised[];
}

/** Those that are given, or else one with all that the other options ask for. */
export function listenersOf({ listeners, tls, users, mechanisms }: SecurityOptions): Record<string, ListenerOptions> {
  const hasSasl = users !== undefined || mechanisms !== undefined;
  return listeners ?? { [`${hasSasl ? 'SASL_' : ''}${tls ? 'SSL' : 'PLAINTEXT'}`]: {} };
}

export function readListeners(given: Record<string, ListenerOptions>, inherited: Inherited): Layout['listeners'] {
  const later = { ...inherited, ports: [], advertised: inherited.advertised.map(({ host }) => ({ host })) };
  const entries = isObject(given) ? Object.entries(given) : [];
  const listeners = entries.map(([name, options], index) => readListener(name, options, index ? later : inherited));
  const [first, ...others] = listeners;
  if (!first) throw invalid('security.listeners', 'an object such as { PLAINTEXT: {}, SSL: { port: 9093 } }', given);
  const taken = new Set<number | string>();
  for (const { name, ports, portOption } of listeners) {
    if (taken.has(name.toUpperCase())) throw new InvalidOptionError('security.listeners', `"${name}" is there twice.`);
    taken.add(name.toUpperCase());
    for (const port of ports) {
      if (taken.has(port)) throw new InvalidOptionError(portOption, `${port} is used twice. Give each broker its own.`);
      taken.add(port);
    }
  }
  return [first, ...others];
}

export function readMechanisms(option: string, given: unknown): SaslMechanism[] {
  if (Array.isArray(given) && given.length > 0 && given.every((name) => SASL_MECHANISMS.includes(name))) {
    return [...new Set(given)];
  }
  throw invalid(option, `a list with any of ${SASL_MECHANISMS.join(', ')}`, given);
}

function readListener(name: string, options: ListenerOptions, inherited: Inherited): PlacedListener {
  const at = `security.listeners.${name}`;
  if (!/^[a-z][\w-]*$/i.test(name)) throw invalid('security.listeners', 'names of letters, digits, _ and -', name);
  checkKeys(at, options, KEYS);
  const protocol = options.protocol ?? (SECURITY_PROTOCOLS.find((each) => each === name) as SecurityProtocol);
  checkChoice(`${at}.protocol`, protocol, SECURITY_PROTOCOLS);
  const refuseIdle = (field: keyof ListenerOptions, acts: boolean) => {
    if (acts || options[field] === undefined) return;
    throw new InvalidOptionError(`${at}.${field}`, `it would do nothing on a ${protocol} listener.`);
  };
  refuseIdle('mechanisms', usesSasl({ protocol }));
  refuseIdle('clientAuth', usesTls({ protocol }));
  const { mechanisms = inherited.mechanisms, clientAuth = inherited.clientAuth } = options;
  checkChoice(`${at}.clientAuth`, clientAuth, CLIENT_AUTH_MODES);

  const hasPort = options.port !== undefined;
  if (hasPort && inherited.ports.length > 0)
    throw new InvalidOptionError('port', `${at}.port says that too. Keep one.`);
  const ports = hasPort ? readPorts(`${at}.port`, options.port, inherited.brokers) : inherited.ports;
  const own = readAdvertised(`${at}.advertise`, options.advertise, inherited.brokers);
  return {
    name,
    protocol,
    mechanisms: usesSasl({ protocol }) ? readMechanisms(`${at}.mechanisms`, mechanisms) : [],
    clientAuth: usesTls({ protocol }) ? clientAuth : 'none',
    ports,
    portOption: hasPort ? `${at}.port` : 'port',
    // Naming the port that is bound anyway must not lead a process away from its own.
    advertised: (own.length > 0 ? own : inherited.advertised).map((entry, index) =>
      entry.port === ports[index] ? { host: entry.host } : entry,
    ),
  };
}
