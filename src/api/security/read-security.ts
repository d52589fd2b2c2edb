import type { Address } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import { dialledHost, type Layout } from '../../intercept/net/layout.js';
import {
  CLIENT_AUTH_MODES,
  type Listener,
  PASSWORD_MECHANISMS,
  type Security,
  usesSasl,
  usesTls,
} from '../../kafka/cluster/security/listeners.js';
import { principalMapping } from '../../kafka/cluster/security/principal-mapping.js';
import { checkChoice, checkKeys } from '../handles/arguments.js';
import { listenersOf, readListeners, readMechanisms } from './read-listeners.js';
import { readOAuth } from './read-oauth.js';
import { readAdvertised, readHost, readPorts } from './read-placement.js';
import { readTls, TLS_KEYS } from './read-tls.js';
import { readUsers } from './read-users.js';
import type { SecurityOptions } from './security-options.js';

const KEYS = [
  'tls',
  'users',
  'mechanisms',
  'oauth',
  'listeners',
  'acls',
  'superUsers',
] satisfies (keyof SecurityOptions)[];

interface Options {
  security?: SecurityOptions;
  host?: unknown;
  port?: unknown;
  advertise?: unknown;
}

interface Surroundings {
  readonly brokers: number;
  readonly addresses: readonly Address[];
  readonly config: Readonly<Record<string, string>>;
}

/** The options that say where a cluster listens, and whom it lets in. */
export function readSecurity(options: Options, around: Surroundings): { security: Security; layout: Layout } {
  const { security = {} } = options;
  const { brokers } = around;
  checkKeys('security', security, KEYS);
  const { tls = false, mechanisms = PASSWORD_MECHANISMS } = security;
  const tlsOptions = typeof tls === 'boolean' ? {} : tls;
  checkKeys('security.tls', tlsOptions, TLS_KEYS);
  const { clientAuth = 'none' } = tlsOptions;
  checkChoice('security.tls.clientAuth', clientAuth, CLIENT_AUTH_MODES);
  checkMappingRules(around.config);
  const host = readHost(options.host);
  const users = readUsers(security.users);
  const wantsSasl = security.users !== undefined || security.mechanisms !== undefined;

  const listeners = readListeners(listenersOf(security), {
    brokers,
    clientAuth,
    mechanisms: readMechanisms('security.mechanisms', mechanisms),
    ports: readPorts('port', options.port, brokers),
    advertised: readAdvertised('advertise', options.advertise, brokers),
  });
  const refuseIdle = (field: string, needed: (listener: Listener) => boolean, protocols: string) => {
    if (listeners.some(needed)) return;
    throw new InvalidOptionError(`security.${field}`, `it would do nothing, since no listener is ${protocols}.`);
  };
  if (tls) refuseIdle('tls', usesTls, 'SSL or SASL_SSL');
  if (wantsSasl) refuseIdle(security.users ? 'users' : 'mechanisms', usesSasl, 'SASL_PLAINTEXT or SASL_SSL');
  if (security.oauth !== undefined) {
    refuseIdle('oauth', (listener) => listener.mechanisms.includes('OAUTHBEARER'), 'open to OAUTHBEARER');
  }

  const mentioned = [...around.addresses, ...listeners.flatMap(({ advertised }) => advertised)].map((to) => to.host);
  const setup = listeners.some(usesTls)
    ? readTls(tlsOptions, [dialledHost(host), ...mentioned], around.config)
    : undefined;
  return { security: { listeners, users, tokens: readOAuth(security.oauth) }, layout: { host, listeners, tls: setup } };
}

function checkMappingRules({ 'ssl.principal.mapping.rules': rules }: Surroundings['config']): void {
  try {
    if (rules !== undefined) principalMapping(rules);
  } catch (error) {
    throw new InvalidOptionError('config', `"ssl.principal.mapping.rules" cannot be read: ${(error as Error).message}`);
  }
}
