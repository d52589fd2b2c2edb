import { type Address, formatAddress } from '../../base/address.js';

interface Dialler {
  readonly name: string;
  failTest(error: Error): void;
}

/** Gives the address to dial instead, or nothing to let the connection be. */
export type FirewallRule = (address: Address, isTls: boolean, process: Dialler) => Address | undefined;

/** Decides where the connections of simulated processes go, for all clusters. Only a program that owns its process sets a rule. */
class Firewall {
  rule: FirewallRule | undefined;
  readonly redirected = new Set<string>();

  route(address: Address, isTls: boolean, process: Dialler): Address | undefined {
    const destination = this.rule?.(address, isTls, process);
    if (destination) this.redirected.add(formatAddress(address));
    return destination;
  }
}

export const firewall = new Firewall();
