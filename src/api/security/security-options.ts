import type { Duration } from '../../base/duration.js';
import type { ClientAuth, Passwords, SaslMechanism, SecurityProtocol } from '../../kafka/cluster/security/listeners.js';
import type { AclOption } from '../acl-option.js';

/** PEM, as text or as the bytes of a file. */
type Pem = string | Uint8Array;

export interface TlsOptions {
  /** Whether clients show a certificate: Kafka's `ssl.client.auth`. `'none'` by default. */
  clientAuth?: ClientAuth;
  /** The brokers' certificate and its chain, in place of one made for the test. */
  cert?: Pem;
  key?: Pem;
  /** Of the key. */
  passphrase?: string;
  /** Your own authority. The brokers trust the client certificates that it signed. */
  ca?: Pem;
  /** The names in the certificate that is made. By default loopback, and every host that leads to the cluster. */
  hosts?: string[];
  /** Whether processes trust the brokers as if a public authority had signed their certificate. True by default. */
  trusted?: boolean;
}

/** What OAUTHBEARER makes of tokens. */
export interface OAuthOptions {
  /** Refuses signed and opaque tokens, as Kafka's default validator does. */
  unsignedOnly?: boolean;
  /** How long any token lasts from its first use, unless it expires sooner by itself. */
  lifetime?: Duration;
  /** Sees each token that would pass, with its claims if it is a JWT. False or a throw refuses it, and text names its user. */
  validate?(token: string, claims: Record<string, unknown> | undefined): boolean | string;
}

export interface ListenerOptions {
  /** By default the listener's name, where that is a protocol. */
  protocol?: SecurityProtocol;
  mechanisms?: SaslMechanism[];
  clientAuth?: ClientAuth;
  /** Of the first broker, and the others follow; or one for each. */
  port?: number | number[];
  /** As the cluster's own `advertise`, for this listener. */
  advertise?: string | string[];
}

export interface SecurityOptions {
  tls?: boolean | TlsOptions;
  /** Names and passwords. A password may differ by mechanism: `{ alice: { PLAIN: 'a', 'SCRAM-SHA-256': 'b' } }`. */
  users?: Record<string, string | Passwords>;
  /** By default PLAIN and both kinds of SCRAM. */
  mechanisms?: SaslMechanism[];
  oauth?: OAuthOptions;
  /** By name. The first is the one that `brokers` lists. By default one, with all that the other options ask for. */
  listeners?: Record<string, ListenerOptions>;
  /** Turns the authorizer on. A list gives the ACLs to start with. */
  acls?: boolean | readonly AclOption[];
  /** Names of users whom no ACL binds. */
  superUsers?: readonly string[];
}
