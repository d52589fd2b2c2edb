import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, isIP, type Server, type Socket } from 'node:net';
import { constants, hostname } from 'node:os';
import { type Address, isLoopback, LOOPBACK } from '../../base/address.js';
import type { Caller } from '../net/call-tap.js';
import { firewall } from '../net/firewall.js';
import type { ClusterAccess } from '../processes/process-host.js';
import type { Relays } from './relays.js';

/** No address, so that a lookup fails. */
const UNKNOWN_NAME = '-';
const { errno } = constants;

export interface RouterHost {
  readonly caller: Caller;
  readonly access: Pick<ClusterAccess, 'brokerPortAt' | 'isBrokerHost'>;
  readonly relays: Relays;
  /** A question has come, or has been answered. */
  noteTraffic(): void;
  /** It is about to connect to a broker. */
  foundClient(): void;
  passPoint(name: string): Promise<void>;
}

/** Answers what one start of a child asks before it uses the network. preload/network.c asks, a line at a time. */
export class Router {
  /** The ports that it listens on: by the one that it asked for, the one that it got. */
  readonly ports = new Map<number, number>();
  /** Addresses on loopback that stand for names, so that a connection can be routed by its name and port. */
  private readonly names = new Map<string, string>();
  /** The name that each real address was found under, which a broker's certificate must have. */
  private readonly lookedUp = new Map<string, string>();
  private readonly lines = new Set<Socket>();
  private readonly server: Server;

  constructor(
    readonly path: string,
    private readonly host: RouterHost,
  ) {
    this.server = createServer((line) => this.serve(line));
  }

  async listen(): Promise<void> {
    await once(this.server.listen(this.path), 'listening');
  }

  close(): void {
    this.server.close();
    for (const line of this.lines) line.destroy();
  }

  private serve(line: Socket): void {
    const { caller, noteTraffic, passPoint } = this.host;
    const release = caller.hold('a name or a connection', 'uncertain');
    this.lines.add(line);
    line.on('error', () => {}).on('close', () => this.lines.delete(line) && release());
    line.setEncoding('utf8').once('data', async (text: string) => {
      const [, question, number, word = ''] = /^(\w+) (\d+) ?(.*)\n$/s.exec(text) ?? [];
      // A fault may keep it at a point for as long as it likes.
      if (question === 'point') release();
      const answer = await (question === 'point' ? passPoint(word) : this.answer(question, Number(number), word));
      line.end(String(answer ?? ''));
      noteTraffic();
    });
  }

  private async answer(question: string | undefined, port: number, word: string): Promise<string | number | undefined> {
    if (question === 'lookup') return this.lookUp({ host: word, port });
    if (question === 'connect') return this.route(word.replace(/^::ffff:/, ''), port);
    if (question === 'listening') this.ports.set(port, Number(word));
    // A program that finds a port of its own taken has a bug, or is looking for a free one.
    return question === 'taken' && !this.ports.has(port) ? 'take another' : undefined;
  }

  /** The port is 0 where the child has not said it. */
  private async lookUp({ host: name, port }: Address): Promise<string | undefined> {
    if (isIP(name) || isLoopback(name) || name === hostname()) return undefined;
    const { access } = this.host;
    const mayBeBroker = port === 0 ? access.isBrokerHost(name) : access.brokerPortAt({ host: name, port });
    if (firewall.rule || mayBeBroker) return this.aliasOf(name);
    // Here, since the child would seem idle as it waits for the answer.
    const found = await lookup(name, { all: true }).catch(() => []);
    const { address } = found.find(({ family }) => family === 4) ?? found[0] ?? {};
    if (address) this.lookedUp.set(address, name);
    return address ?? (port === 0 ? this.aliasOf(name) : UNKNOWN_NAME);
  }

  private aliasOf(name: string): string {
    const known = [...this.names].find(([, other]) => other === name)?.[0];
    const alias = known ?? `127.77.${(this.names.size + 1) >> 8}.${(this.names.size + 1) & 255}`;
    this.names.set(alias, name);
    return alias;
  }

  /** A port on loopback, an error's number with a minus, or nothing to let it be. */
  private async route(ip: string, port: number): Promise<number | undefined> {
    const { access, relays, foundClient } = this.host;
    const address = { host: this.names.get(ip) ?? ip, port };
    if (relays.has(address)) return undefined;
    // A client that is given only a host takes the port from a variable such as PGPORT, which names a relay.
    if (this.names.has(ip) && relays.has({ host: LOOPBACK, port })) return port;
    const own = isLoopback(address.host) ? this.ports.get(port) : undefined;
    if (own !== undefined) return own === port ? undefined : own;
    const name = this.lookedUp.get(ip);
    const broker = (name && access.brokerPortAt({ host: name, port })) || access.brokerPortAt(address);
    if (broker) foundClient();
    if (broker) return broker.isAsDialled ? undefined : broker.port;
    try {
      await relays.dialAhead(address);
      return await relays.portFor(address);
    } catch (error) {
      return -(errno[(error as NodeJS.ErrnoException).code as keyof typeof errno] ?? errno.EHOSTUNREACH);
    }
  }
}
