import { type Address, isLoopback, LOOPBACK } from '../../base/address.js';
import { firewall } from '../net/firewall.js';
import type { ClusterAccess } from '../processes/process-host.js';
import { envWithRelays, isListening, withRelays } from './relayed-addresses.js';
import { type RelayHost, Relays } from './relays.js';
import { Router, type RouterHost } from './router.js';

interface NetworkHost extends Omit<RelayHost & RouterHost, 'noteTraffic' | 'relays'> {
  readonly access: ClusterAccess;
}

/** How one start of a child reaches its brokers and its servers, so that the harness sees every request. */
export class ChildNetwork {
  private readonly relays: Relays;
  private readonly router: Router;
  private events = 0;

  /** `path` is free for the router's socket. */
  constructor(
    private readonly host: NetworkHost,
    path: string,
  ) {
    const noteTraffic = () => void this.events++;
    this.relays = new Relays({ ...host, noteTraffic });
    this.router = new Router(process.platform === 'win32' ? `\\\\?\\pipe\\${path}` : path, {
      ...host,
      noteTraffic,
      relays: this.relays,
    });
  }

  /** By the port that it asked for, the one that it listens on. Only the library tells. */
  get ports(): ReadonlyMap<number, number> {
    return this.router.ports;
  }

  get traffic(): number {
    return this.events + this.relays.traffic + this.host.access.traffic;
  }

  listensOn(port: number): boolean {
    const address = { host: LOOPBACK, port };
    return this.relays.has(address) || this.host.access.brokerPortAt(address)?.isAsDialled === true;
  }

  /** Gives the arguments and the variables that lead here. */
  async open(args: readonly string[], env: Readonly<Record<string, string>>) {
    await this.router.listen();
    const reroute = (address: Address) => this.reroute(address);
    return {
      args: await Promise.all(args.map((arg) => withRelays(arg, reroute))),
      env: { ...(await envWithRelays(env, reroute)), ...(await this.proxy()), KAFKA_DOUBLE_ROUTER: this.router.path },
    };
  }

  close(): void {
    this.router.close();
    this.relays.close();
  }

  private async reroute(address: Address): Promise<number | undefined> {
    const { access, caller } = this.host;
    const broker = access.brokerPortAt(address);
    if (broker) return broker.isAsDialled ? undefined : broker.port;
    const isKnown = access.serviceAt(address) || caller.tap.provides(`${address.host}:${address.port}`);
    // Any other machine is left alone until the child itself goes there.
    const isServer =
      isKnown || firewall.rule?.answersFor(address) || (isLoopback(address.host) && (await isListening(address)));
    return isServer ? this.relays.portFor(address) : undefined;
  }

  private async proxy(): Promise<Record<string, string>> {
    if (!firewall.rule) return {};
    const url = `http://${LOOPBACK}:${await this.relays.proxyPort()}`;
    const variables = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: `localhost,${LOOPBACK},::1` });
    return Object.fromEntries([...variables, ...variables.map(([name, value]) => [name.toUpperCase(), value])]);
  }
}
