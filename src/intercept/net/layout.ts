import type { SecureContextOptions } from 'node:tls';
import { LOOPBACK } from '../../base/address.js';
import type { Listener } from '../../kafka/cluster/security/listeners.js';

/** What Metadata says of a broker. Without a port, the one that the client's own listener set has. */
export interface Advertised {
  readonly host: string;
  readonly port?: number;
}

/** A listener, with an entry in each list for each broker. */
export interface PlacedListener extends Listener {
  /** Empty for free ports. */
  readonly ports: readonly number[];
  /** The option that the ports came from, for errors. */
  readonly portOption: string;
  /** Empty to advertise what is bound. */
  readonly advertised: readonly Advertised[];
}

/** In PEM. */
export interface TlsSetup {
  readonly cert: string;
  readonly key: string;
  /** Who may sign a client's certificate. */
  readonly clientAuthorities: readonly string[];
  /** What a client must trust. */
  readonly serverAuthority: string;
  /** Whether a process trusts the brokers without being given an authority. */
  readonly isTrusted: boolean;
  readonly versions: Pick<SecureContextOptions, 'minVersion' | 'maxVersion'>;
  /** What a process is shown, once it has reached the cluster by those names. */
  shownTo(process: { isChild: boolean; dialled: Iterable<string> }): { cert: string; key: string };
  /** What a child must trust, to trust that and no more. */
  childAuthority(): string;
}

/** Where a cluster listens. */
export interface Layout {
  /** The interface that is bound. */
  readonly host: string;
  /** The first is the one that `brokers` lists. */
  readonly listeners: readonly [PlacedListener, ...PlacedListener[]];
  /** Present where a listener has TLS. */
  readonly tls: TlsSetup | undefined;
}

/** Where this machine's own clients find what is bound to `host`. */
export function dialledHost(host: string): string {
  return host === '0.0.0.0' || host === '::' ? LOOPBACK : host;
}
