import { InvalidOptionError } from '../../base/errors.js';
import type { Layout, PlacedListener } from '../../intercept/net/layout.js';
import { clientCertificate, type KeyedCertificate } from '../../intercept/net/tls/authority.js';
import { escapeNameValue, NAME_KEYWORDS, parseName } from '../../intercept/net/tls/names.js';
import type { SaslMechanism, Security } from '../../kafka/cluster/security/listeners.js';
import { DEFAULT_USER, usesSasl, usesTls } from '../../kafka/cluster/security/listeners.js';
import type { ClientOptions } from '../../sim/processes/client-settings.js';
import { checkChoice, checkKeys, invalid } from '../handles/arguments.js';
import { isText } from './read-users.js';

const KEYS = ['listener', 'user', 'password', 'mechanism', 'subject'] satisfies (keyof ClientOptions)[];

export interface Login {
  readonly mechanism: SaslMechanism;
  readonly user: string;
  /** Empty for OAUTHBEARER. */
  readonly password: string;
}

export interface ClientIdentity {
  readonly listener: PlacedListener;
  /** Present with TLS: whom to trust, and what to show. */
  readonly tls: ({ readonly ca: string } & Partial<KeyedCertificate>) | undefined;
  /** Absent without SASL, and where the cluster has no user to sign in as. */
  readonly login: Login | undefined;
}

export function readClient(options: ClientOptions, layout: Layout, users: Security['users']): ClientIdentity {
  checkKeys('client', options, KEYS);
  const names = layout.listeners.map(({ name }) => name);
  if (options.listener !== undefined) checkChoice('client.listener', options.listener, names);
  const listener = layout.listeners.find(({ name }) => name === options.listener) ?? layout.listeners[0];
  const { user } = options;
  if (user !== undefined && (typeof user !== 'string' || user === '')) throw invalid('client.user', 'a name', user);

  const hasSasl = usesSasl(listener);
  const takesCertificate = listener.clientAuth !== 'none';
  const acts = { user: hasSasl || takesCertificate, password: hasSasl, mechanism: hasSasl, subject: takesCertificate };
  for (const [field, isUsed] of Object.entries(acts)) {
    if (isUsed || options[field as keyof typeof acts] === undefined) continue;
    throw new InvalidOptionError(`client.${field}`, `the listener ${listener.name} does not ask for that.`);
  }
  const login = hasSasl ? chooseLogin(options, listener, users) : undefined;
  const setup = usesTls(listener) ? layout.tls : undefined;
  return { listener, login, tls: setup && { ca: setup.serverAuthority, ...chooseCertificate(options, listener) } };
}

function chooseLogin(options: ClientOptions, listener: PlacedListener, users: Security['users']): Login | undefined {
  if (options.mechanism !== undefined) checkChoice('client.mechanism', options.mechanism, listener.mechanisms);
  if (options.password !== undefined && !isText(options.password)) {
    throw new InvalidOptionError('client.password', 'expected some text');
  }
  const mechanisms = options.mechanism ? [options.mechanism] : listener.mechanisms;
  const candidates = options.user === undefined ? [...users.keys()] : [options.user];
  for (const user of candidates) {
    for (const mechanism of mechanisms) {
      const password = mechanism === 'OAUTHBEARER' ? undefined : users.get(user)?.[mechanism];
      if (password !== undefined) return { mechanism, user, password: options.password ?? password };
    }
  }
  const user = candidates[0] ?? DEFAULT_USER;
  if (options.password !== undefined) {
    const mechanism = mechanisms.find((name) => name !== 'OAUTHBEARER');
    if (!mechanism) throw new InvalidOptionError('client.password', 'OAUTHBEARER takes none.');
    return { mechanism, user, password: options.password };
  }
  if (mechanisms.includes('OAUTHBEARER')) return { mechanism: 'OAUTHBEARER', user, password: '' };
  if (options.user === undefined) return undefined;
  const problem = `"${user}" has no password for ${mechanisms.join(' or ')} in security.users. Add one, or give \`password\`.`;
  throw new InvalidOptionError('client.user', problem);
}

function chooseCertificate({ user, subject }: ClientOptions, listener: PlacedListener): KeyedCertificate | undefined {
  const isChosen = subject !== undefined || (user !== undefined && !usesSasl(listener));
  if (listener.clientAuth !== 'required' && !isChosen) return undefined;
  const text = subject ?? `CN=${escapeNameValue(user ?? DEFAULT_USER)}`;
  const name = typeof text === 'string' ? parseName(text) : undefined;
  if (name) return clientCertificate(name);
  throw invalid('client.subject', `a name such as 'CN=alice,O=Acme', from ${NAME_KEYWORDS.join(', ')}`, subject);
}
