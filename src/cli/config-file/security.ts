import type { ListenerOptions, SecurityOptions } from '../../api/security/security-options.js';
import {
  CLIENT_AUTH_MODES,
  type ClientAuth,
  SASL_MECHANISMS,
  usesSasl,
  usesTls,
} from '../../kafka/cluster/security/listeners.js';
import type { ConfigFile } from './config-file.js';
import type { FileListener } from './listeners.js';

const PLAIN_USER = /\buser_([^\s=]+)\s*=\s*(?:"((?:\\.|[^\\"])*)"|([^\s;]+))/g;
const STORES = /(^|\.)ssl\.(keystore|truststore|key)\./;

const ownKey = ({ name }: FileListener, key: string) => `listener.name.${name.toLowerCase()}.${key}`;

/** How each listener lets clients in, by its name, and the users of the JAAS entries for PLAIN. */
export function takeSecurity(file: ConfigFile, listeners: readonly FileListener[]) {
  const mechanisms = listeners.some(usesSasl) ? takeMechanisms(file, 'sasl.enabled.mechanisms') : undefined;
  const clientAuth = listeners.some(usesTls) ? takeClientAuth(file, 'ssl.client.auth') : undefined;
  const users: NonNullable<SecurityOptions['users']> = {};
  const byName = new Map<string, ListenerOptions>();
  for (const listener of listeners) {
    const options: ListenerOptions = { protocol: listener.protocol };
    byName.set(listener.name, options);
    if (usesTls(listener)) {
      // Under SASL, Kafka goes by the listener's own setting alone.
      options.clientAuth =
        takeClientAuth(file, ownKey(listener, 'ssl.client.auth')) ?? (usesSasl(listener) ? undefined : clientAuth);
    }
    if (!usesSasl(listener)) continue;
    options.mechanisms = takeMechanisms(file, ownKey(listener, 'sasl.enabled.mechanisms')) ?? mechanisms;
    const jaas = file.take(ownKey(listener, 'plain.sasl.jaas.config')) ?? '';
    for (const [, name = '', quoted, bare = ''] of jaas.matchAll(PLAIN_USER)) {
      users[name] = { PLAIN: quoted?.replace(/\\(.)/g, '$1') ?? bare };
    }
  }
  for (const key of listeners.some(usesTls) ? file.keys.filter((one) => STORES.test(one)) : []) {
    file.take(key);
    file.ignore(key, 'key stores are not read (see --client-config and --security)');
  }
  return { byName, users };
}

function takeMechanisms(file: ConfigFile, key: string): ListenerOptions['mechanisms'] {
  const names = file.takeList(key);
  if (!names) return undefined;
  const served = names.flatMap((name) => SASL_MECHANISMS.find((one) => one === name) ?? []);
  if (served.length === 0) throw file.error(key, `"${key}" needs one of ${SASL_MECHANISMS.join(', ')}.`);
  for (const name of names)
    if (!served.some((one) => one === name)) file.ignore(name, 'no SASL mechanism of the double');
  return served;
}

function takeClientAuth(file: ConfigFile, key: string): ClientAuth | undefined {
  const value = file.take(key);
  const mode = CLIENT_AUTH_MODES.find((one) => one === value?.toLowerCase());
  if (mode || value === undefined) return mode;
  throw file.error(key, `"${key}" must be one of ${CLIENT_AUTH_MODES.join(', ')}, not "${value}".`);
}
