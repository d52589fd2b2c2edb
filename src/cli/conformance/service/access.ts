import type { ConnectionOptions } from 'node:tls';

export const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const;

export interface Login {
  readonly mechanism: (typeof MECHANISMS)[number];
  readonly user: string;
  /** For OAUTHBEARER, the token. */
  readonly password: string;
}

/** How to get into a service. It never leaves the command's own process. */
export interface Access {
  readonly tls: ConnectionOptions | undefined;
  readonly login: Login | undefined;
}
