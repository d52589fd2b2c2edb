import type { ListenerOptions, SecurityOptions } from '../../api/security/security-options.js';
import {
  CLIENT_AUTH_MODES,
  type ClientAuth,
  SASL_MECHANISMS,
  usesSasl,
  usesTls,
} from '../../kafka/cluster/security/listeners.js';
import type { Deployment } from './deployment.js';
import type { Environment } from './environment.js';
import { readImageUsers } from './image-variables.js';
import { plainUsersIn, readJaasFile } from './jaas.js';
import { ownKey } from './listener-settings.js';
import type { DeployedListener } from './listeners.js';

const STORES = /(^|\.)ssl\.(keystore|truststore|key)\./;
const PROVIDERS = 'config.providers';
const MECHANISMS = 'sasl.enabled.mechanisms';

/** How each listener lets clients in, by its name, and the users that they know. */
export function takeSecurity(deployment: Deployment, listeners: readonly DeployedListener[], env: Environment) {
  const hasSasl = listeners.some(usesSasl);
  const hasProviders = deployment.keys.includes(PROVIDERS);
  const isShared = listeners.some((one) => usesSasl(one) && !deployment.keys.includes(ownKey(one.name, MECHANISMS)));
  const mechanisms = isShared ? takeMechanisms(deployment, MECHANISMS) : undefined;
  const clientAuth = listeners.some(usesTls) ? takeClientAuth(deployment, 'ssl.client.auth') : undefined;
  const sections = hasSasl ? readJaasFile(env, deployment) : new Map<string, string>();
  const users: NonNullable<SecurityOptions['users']> = hasSasl ? readImageUsers(env) : {};
  const byName = new Map<string, ListenerOptions>();
  for (const listener of listeners) {
    const { name, protocol } = listener;
    const options: ListenerOptions = { protocol };
    byName.set(name, options);
    if (usesTls(listener)) {
      // Under SASL, Kafka goes by the listener's own setting alone.
      options.clientAuth =
        takeClientAuth(deployment, ownKey(name, 'ssl.client.auth')) ?? (usesSasl(listener) ? undefined : clientAuth);
    }
    if (!usesSasl(listener)) continue;
    options.mechanisms = takeMechanisms(deployment, ownKey(name, MECHANISMS)) ?? mechanisms;
    const jaas =
      deployment.take(ownKey(name, 'plain.sasl.jaas.config')) ??
      sections.get(`${name.toLowerCase()}.KafkaServer`) ??
      sections.get('KafkaServer');
    for (const [user, PLAIN] of plainUsersIn(jaas ?? '')) {
      if (hasProviders && /\$\{\w+:.+\}/.test(PLAIN)) {
        throw deployment.error(PROVIDERS, `the password of ${user} is a placeholder, and the double runs no provider.`);
      }
      users[user] ??= { PLAIN };
    }
  }
  for (const key of listeners.some(usesTls) ? deployment.keys.filter((one) => STORES.test(one)) : []) {
    deployment.ignore(key, 'key stores are not read (see --client-config and --security)');
  }
  return { byName, users };
}

function takeMechanisms(deployment: Deployment, key: string): ListenerOptions['mechanisms'] {
  const names = deployment.takeList(key);
  if (!names) return undefined;
  const served = names.flatMap((name) => SASL_MECHANISMS.find((one) => one === name) ?? []);
  if (served.length === 0) {
    const lack = names.includes('GSSAPI') ? ' The double has no Kerberos.' : '';
    throw deployment.error(key, `"${key}" needs one of ${SASL_MECHANISMS.join(', ')}, not "${names}".${lack}`);
  }
  for (const name of names)
    if (!served.some((one) => one === name)) deployment.ignore(key, 'no SASL mechanism of the double', name);
  return served;
}

function takeClientAuth(deployment: Deployment, key: string): ClientAuth | undefined {
  const value = deployment.take(key);
  const mode = CLIENT_AUTH_MODES.find((one) => one === value?.toLowerCase());
  if (mode || value === undefined) return mode;
  throw deployment.error(key, `"${key}" must be one of ${CLIENT_AUTH_MODES.join(', ')}, not "${value}".`);
}
