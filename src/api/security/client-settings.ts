import type { ListenerSet } from '../../intercept/kafka/listener-set.js';
import type { Layout, PlacedListener } from '../../intercept/net/layout.js';
import type { Security } from '../../kafka/cluster/security/listeners.js';
import { jaasEntry } from '../../kafka/cluster/security/sasl/jaas.js';
import type { ClientOptions, ClientSettings } from '../../sim/processes/client-settings.js';
import { type ClientIdentity, type Login, readClient } from './client-identity.js';

const TOKEN_LIFETIME_SECONDS = 3600;

interface Cluster {
  readonly layout: Layout;
  readonly blueprint: { readonly security?: Security };
}

export interface ClientPlan {
  readonly listener: PlacedListener;
  settingsAt(listenerSet: ListenerSet): ClientSettings;
}

/** Checks a client's options at once. Its addresses come later, from its listener set. */
export function planClient({ layout, blueprint }: Cluster, options: ClientOptions = {}): ClientPlan {
  const identity = readClient(options, layout, blueprint.security?.users ?? new Map());
  return { listener: identity.listener, settingsAt: (listenerSet) => settingsOf(identity, listenerSet) };
}

function settingsOf(identity: ClientIdentity, listenerSet: ListenerSet): ClientSettings {
  const { listener, tls, login } = identity;
  const brokers = listenerSet.addressesOf(listener);
  const common = {
    'bootstrap.servers': brokers.join(','),
    ...(listener.protocol !== 'PLAINTEXT' && { 'security.protocol': listener.protocol }),
    ...(login && { 'sasl.mechanism': login.mechanism }),
  };
  const librdkafka = { ...common, ...librdkafkaSecrets(identity) };
  const variables = Object.entries(librdkafka).map(([key, value]) => [variableFor(key), value]);
  return {
    brokers,
    kafkajs: { brokers: [...brokers], ...(tls && { ssl: { ...tls } }), ...(login && { sasl: kafkajsSasl(login) }) },
    librdkafka,
    java: { ...common, ...javaSecrets(identity) },
    env: { KAFKA_BROKERS: brokers.join(','), ...Object.fromEntries(variables) },
  };
}

function variableFor(key: string): string {
  return `KAFKA_${key.replaceAll('.', '_').toUpperCase()}`;
}

function kafkajsSasl({ mechanism, user, password }: Login): NonNullable<ClientSettings['kafkajs']['sasl']> {
  if (mechanism === 'OAUTHBEARER') {
    return { mechanism: 'oauthbearer', oauthBearerProvider: async () => ({ value: unsignedToken(user) }) };
  }
  return { mechanism: mechanism.toLowerCase() as Lowercase<typeof mechanism>, username: user, password };
}

/** The client calls this, so `Date` is that of its process. */
function unsignedToken(sub: string): string {
  const encode = (json: object) => Buffer.from(JSON.stringify(json)).toString('base64url');
  return `${encode({ alg: 'none' })}.${encode({ sub, exp: Date.now() / 1000 + TOKEN_LIFETIME_SECONDS })}.`;
}

function librdkafkaSecrets({ tls, login }: ClientIdentity): Record<string, string> {
  return {
    ...(tls && { 'ssl.ca.pem': tls.ca }),
    ...(tls?.cert && tls.key && { 'ssl.certificate.pem': tls.cert, 'ssl.key.pem': tls.key }),
    ...(login?.mechanism === 'OAUTHBEARER'
      ? { 'enable.sasl.oauthbearer.unsecure.jwt': 'true', 'sasl.oauthbearer.config': `principal=${login.user}` }
      : login && { 'sasl.username': login.user, 'sasl.password': login.password }),
  };
}

function javaSecrets({ tls, login }: ClientIdentity): Record<string, string> {
  const options = ({ mechanism, user, password }: Login): Record<string, string> =>
    mechanism === 'OAUTHBEARER' ? { unsecuredLoginStringClaim_sub: user } : { username: user, password };
  return {
    ...(tls && { 'ssl.truststore.type': 'PEM', 'ssl.truststore.certificates': tls.ca }),
    ...(tls?.cert &&
      tls.key && {
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.certificate.chain': tls.cert,
        'ssl.keystore.key': tls.key,
      }),
    ...(login && { 'sasl.jaas.config': jaasEntry(login.mechanism, options(login)) }),
  };
}
