import { type Address, formatAddress } from '../../base/address.js';

interface Dialler {
  readonly name: string;
  failTest(error: Error): void;
}

export interface FirewallRule {
  /** Gives the address to dial instead, or nothing to let the connection be. */
  route(address: Address, isTls: boolean, process: Dialler): Address | undefined;
  /** Whether it stands in for that server. It refuses the others that it redirects. */
  answersFor(address: Address): boolean;
  /** For the servers that it stands in for. */
  readonly certificate: { readonly cert: string; readonly key: string } | undefined;
}

/** Decides where the connections of processes go, for all clusters. Only a program that owns its process sets a rule. */
class Firewall {
  rule: FirewallRule | undefined;
  readonly redirected = new Set<string>();

  route(address: Address, isTls: boolean, process: Dialler): Address | undefined {
    const destination = this.rule?.route(address, isTls, process);
    if (destination) this.redirected.add(formatAddress(address));
    return destination;
  }
}

export const firewall = new Firewall();
