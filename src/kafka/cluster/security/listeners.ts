export const SECURITY_PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'] as const;
export const PASSWORD_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;
export const SASL_MECHANISMS = [...PASSWORD_MECHANISMS, 'OAUTHBEARER'] as const;
export const CLIENT_AUTH_MODES = ['none', 'requested', 'required'] as const;

export type SecurityProtocol = (typeof SECURITY_PROTOCOLS)[number];
export type PasswordMechanism = (typeof PASSWORD_MECHANISMS)[number];
export type SaslMechanism = (typeof SASL_MECHANISMS)[number];
export type ClientAuth = (typeof CLIENT_AUTH_MODES)[number];

export const ANONYMOUS = 'User:ANONYMOUS';
/** Who a client is where a token or a certificate can say anything, and nobody chose. */
export const DEFAULT_USER = 'client';
/** Who the harness is, and on real Kafka the nodes too. A super user wherever there is an authorizer. */
export const OWN_USER = 'kafka-double';
export const OWN_PRINCIPAL = `User:${OWN_USER}`;

/** One way in for clients, which every broker has. */
export interface Listener {
  readonly name: string;
  readonly protocol: SecurityProtocol;
  /** Empty without SASL. */
  readonly mechanisms: readonly SaslMechanism[];
  readonly clientAuth: ClientAuth;
}

export type Passwords = Readonly<Partial<Record<PasswordMechanism, string>>>;

/** Which tokens OAUTHBEARER takes. */
export interface TokenPolicy {
  readonly isUnsignedOnly?: boolean;
  /** The test's word on a token that is otherwise valid. Undefined refuses it. */
  judge?(
    token: string,
    claims: Record<string, unknown> | undefined,
    now: number,
  ): { user?: string; expiresAt?: number } | undefined;
}

/** How clients get into a cluster, and the users that it starts with. */
export interface Security {
  readonly listeners: readonly Listener[];
  readonly users: ReadonlyMap<string, Passwords>;
  readonly tokens?: TokenPolicy;
}

const PLAINTEXT_LISTENER: Listener = {
  name: 'PLAINTEXT',
  protocol: 'PLAINTEXT',
  mechanisms: [],
  clientAuth: 'none',
};

export const NO_SECURITY: Security = { listeners: [PLAINTEXT_LISTENER], users: new Map() };

/** What TLS learnt of a client. */
export interface ClientCertificate {
  /** In DER. */
  readonly bytes: Buffer;
  /** Its subject, as Java writes it. */
  readonly distinguishedName: string;
  readonly isTrusted: boolean;
}

/** How a client came in. The harness's own connections have none. */
export interface Arrival {
  readonly listener: Listener;
  /** As Kafka shows it: `/127.0.0.1`. */
  readonly clientHost: string;
  readonly certificate?: ClientCertificate | undefined;
  /** Set for a client that lives in real time, and so dates its tokens by that. */
  readonly wallClock?: () => number;
}

export function usesTls({ protocol }: Pick<Listener, 'protocol'>): boolean {
  return protocol.endsWith('SSL');
}

export function usesSasl({ protocol }: Pick<Listener, 'protocol'>): boolean {
  return protocol.startsWith('SASL');
}
