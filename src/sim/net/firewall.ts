import { type Address, formatAddress } from '../../base/address.js';

interface Dialler {
  readonly name: string;
  failTest(error: Error): void;
}

/** How the harness gets into a server that it has started. */
export interface Login {
  readonly user: string;
  readonly password: string;
  readonly database: string;
  /** Those who log in by themselves. */
  readonly otherUsers: readonly string[];
}

export interface FirewallRule {
  /** Gives the address to dial instead, or nothing to let the connection be. */
  route(address: Address, isTls: boolean, process: Dialler): Address | undefined;
  /** Whether it stands in for that server. It refuses the others that it redirects. */
  answersFor(address: Address): boolean;
  /** What takes the place of a process's own login at the server with this address. */
  loginAt?(address: string): Login | undefined;
  /** For the servers that it stands in for. */
  readonly certificate: { readonly cert: string; readonly key: string } | undefined;
}

/** Decides where the connections of processes go, for all clusters. Only a program that owns its process sets a rule. */
class Firewall {
  rule: FirewallRule | undefined;
  /** The addresses that were dialled, and those that stood in for them. */
  readonly redirected = new Set<string>();

  route(address: Address, isTls: boolean, process: Dialler): Address | undefined {
    const destination = this.rule?.route(address, isTls, process);
    if (destination) this.redirected.add(formatAddress(address)).add(formatAddress(destination));
    return destination;
  }
}

export const firewall = new Firewall();
