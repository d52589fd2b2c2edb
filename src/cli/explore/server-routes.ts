import { type Address, formatAddress, isLoopback, parseAddress } from '../../base/address.js';
import type { FirewallRule, Login } from '../../sim/net/firewall.js';
import { badValue } from '../command-line.js';

const USUAL_PORTS = { postgres: 5432, redis: 6379 } as const;

export type ServerKind = keyof typeof USUAL_PORTS;

/** What `--address` says. */
export interface KnownAddress extends Address {
  readonly server: ServerKind | 'kafka';
}

export function readAddress(text: string): KnownAddress {
  const [, place = '', server = 'kafka'] = /^([^=]+)(?:=\s*(kafka|postgres|redis))?$/.exec(text.toLowerCase()) ?? [];
  const address = parseAddress(place);
  if (!address) throw badValue('address', 'such as broker:29092, db:5433=postgres or cache:6380=redis', text);
  return { ...address, server: server as KnownAddress['server'] };
}

/** The flag that would lead an address to a server of the command's. */
export function flagFor(address: Address): string {
  const usual = Object.entries(USUAL_PORTS).find(([, port]) => port === address.port);
  if (usual) return `Provide that server with --${usual[0]}.`;
  const http = `If it is a web service, give it answers with --http ${address.host}.`;
  if ([80, 443].includes(address.port)) return http;
  return `If it is Kafka, add --address ${formatAddress(address)}, and for a database put =postgres or =redis after that. ${http}`;
}

/** Leads an app to the servers of the present run, whatever address and login it has been set up with. */
export class ServerRoutes {
  private readonly servers = new Map<string, { readonly address: Address; readonly login: Login }>();

  constructor(private readonly known: readonly KnownAddress[]) {}

  /** `users` are all that the server has. */
  provide(kind: ServerKind, url: string, users: readonly string[] = []): void {
    const { hostname: host, port, username, password, pathname } = new URL(url);
    const user = username || 'default';
    const login = { user, password, database: pathname.slice(1), otherUsers: users.filter((one) => one !== user) };
    this.servers.set(kind, { address: { host, port: Number(port) }, login });
  }

  /** `rule` decides on whatever is for none of them. */
  before(rule: FirewallRule): FirewallRule {
    return {
      ...rule,
      route: (address, isTls, process) => this.serverAt(address) ?? rule.route(address, isTls, process),
      answersFor: (address) => this.serverAt(address) !== undefined || rule.answersFor(address),
      loginAt: (address) => [...this.servers.values()].find((one) => formatAddress(one.address) === address)?.login,
    };
  }

  private serverAt({ host, port }: Address): Address | undefined {
    const isSame = (other: string) => other === host.toLowerCase() || (isLoopback(other) && isLoopback(host));
    const named = this.known.find((one) => one.port === port && isSame(one.host))?.server;
    const usual = Object.entries(USUAL_PORTS).find(([, one]) => one === port)?.[0];
    // An app that names only a host takes the port from PGPORT or REDIS_PORT.
    const own = isLoopback(host) ? undefined : [...this.servers].find(([, one]) => one.address.port === port)?.[0];
    return this.servers.get(named ?? usual ?? own ?? '')?.address;
  }
}
