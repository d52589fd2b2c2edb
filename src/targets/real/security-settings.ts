import { randomBytes } from 'node:crypto';
import { LOOPBACK } from '../../base/address.js';
import type { Route } from '../../intercept/kafka/route.js';
import { authorityCertificate, serverCertificate } from '../../intercept/net/tls/authority.js';
import type { Blueprint } from '../../kafka/cluster/blueprint.js';
import {
  type Listener,
  NO_SECURITY,
  OWN_PRINCIPAL,
  OWN_USER,
  type SaslMechanism,
  usesSasl,
  usesTls,
} from '../../kafka/cluster/security/listeners.js';
import { jaasEntry } from '../../kafka/cluster/security/sasl/jaas.js';
import { initialScramPasswords } from '../../kafka/cluster/security/scram/scram.js';

type Settings = Record<string, string>;

const NODE_LISTENERS = ['INTERNAL', 'CONTROLLER'];
const OWN_LOGIN = { user: OWN_USER, password: randomBytes(16).toString('hex') };

/** With an authorizer the nodes and the harness sign in, or they would share a principal with plaintext clients. */
export function ownLogin({ config }: Blueprint): Route['login'] {
  return config['authorizer.class.name'] ? OWN_LOGIN : undefined;
}

export function clientListeners({ security = NO_SECURITY }: Blueprint): readonly Listener[] {
  return security.listeners;
}

/** A listener's name in Kafka's settings, where two names are the nodes' own. */
export function kafkaNameOf({ name }: Listener): string {
  const upper = name.toUpperCase();
  return NODE_LISTENERS.includes(upper) ? `${upper}_FOR_CLIENTS` : upper;
}

/** What every node needs, to know each listener and to reach the others. */
export function nodeSecuritySettings(blueprint: Blueprint): Settings {
  const login = ownLogin(blueprint);
  const protocols = [
    ...clientListeners(blueprint).map((listener) => `${kafkaNameOf(listener)}:${listener.protocol}`),
    ...NODE_LISTENERS.map((name) => `${name}:${login ? 'SASL_PLAINTEXT' : 'PLAINTEXT'}`),
  ];
  const settings = { 'listener.security.protocol.map': protocols.join(',') };
  if (!login) return settings;
  const { user, password } = login;
  const jaas = jaasEntry('PLAIN', { username: user, password, [`user_${user}`]: password });
  return Object.assign(
    settings,
    {
      'sasl.enabled.mechanisms': 'PLAIN',
      'sasl.mechanism.controller.protocol': 'PLAIN',
      'sasl.mechanism.inter.broker.protocol': 'PLAIN',
    },
    // The harness does not authenticate again, so its sessions must not expire.
    ...NODE_LISTENERS.map((name) => scoped(name, { 'plain.sasl.jaas.config': jaas, 'connections.max.reauth.ms': '0' })),
  );
}

export function superUserSettings(blueprint: Blueprint): Settings {
  const others = blueprint.config['super.users']?.split(';').filter((name) => name !== OWN_PRINCIPAL) ?? [];
  return ownLogin(blueprint) ? { 'super.users': [...others, OWN_PRINCIPAL].join(';') } : {};
}

export function clientListenerSettings(blueprint: Blueprint): Settings {
  const all = clientListeners(blueprint).map((listener) =>
    scoped(kafkaNameOf(listener), {
      ...(usesTls(listener) && tlsSettings(listener)),
      ...(usesSasl(listener) && saslSettings(listener, blueprint)),
    }),
  );
  return Object.assign({}, ...all);
}

/** For the storage tool's `--add-scram`. Salted, they pass its parser whatever is in them. */
export function scramArguments({ security = NO_SECURITY }: Blueprint): string[] {
  return initialScramPasswords(security.users).map(({ user, mechanism, salted }) => {
    const [salt, password] = [salted.salt, salted.saltedPassword].map((bytes) => bytes.toString('base64'));
    return `${mechanism}=[name=${user},salt=${salt},saltedpassword=${password},iterations=${salted.iterations}]`;
  });
}

/** Only the proxy dials these listeners, so they have this process's certificates, whatever its clients are shown. */
function tlsSettings({ clientAuth }: Listener): Settings {
  const { cert, key } = serverCertificate([LOOPBACK]);
  return {
    'ssl.client.auth': clientAuth,
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.certificate.chain': cert,
    'ssl.keystore.key': key,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.certificates': authorityCertificate(),
  };
}

function saslSettings({ mechanisms }: Listener, { security = NO_SECURITY }: Blueprint): Settings {
  const plainUsers = [...security.users].flatMap(([name, { PLAIN }]) => (PLAIN ? [[`user_${name}`, PLAIN]] : []));
  const entry = (mechanism: SaslMechanism) => [
    `${mechanism.toLowerCase()}.sasl.jaas.config`,
    jaasEntry(mechanism, mechanism === 'PLAIN' ? Object.fromEntries(plainUsers) : {}),
  ];
  return { 'sasl.enabled.mechanisms': mechanisms.join(','), ...Object.fromEntries(mechanisms.map(entry)) };
}

function scoped(listenerName: string, settings: Settings): Settings {
  const prefix = `listener.name.${listenerName.toLowerCase()}.`;
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [prefix + key, value]));
}
