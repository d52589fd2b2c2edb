import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { type Address, formatAddress, LOOPBACK } from '../../base/address.js';
import type { Caller } from '../net/call-tap.js';
import { firewall } from '../net/firewall.js';
import type { ClusterAccess } from '../processes/process-host.js';
import { RelayedConnection, startsTls } from './relayed-connection.js';
import { isOwnUsers } from './socket-owner.js';

const PROXIED_REQUEST = /^(?:CONNECT (\S+)|[A-Z]+ (http:\/\/\S+)) HTTP\/1/;

export interface RelayHost {
  readonly caller: Caller;
  readonly access: Pick<ClusterAccess, 'serviceAt'>;
  /** Whether a process of the cluster listens there. */
  isLocal(address: Address): boolean;
  /** Bytes or a connection have passed. */
  noteTraffic(): void;
  failTest(error: Error): void;
}

/** The ports on loopback by which one start of a child reaches servers. Each leads to one address. */
export class Relays {
  private readonly ports = new Map<string, Promise<number>>();
  private readonly ownPorts = new Set<number>();
  private readonly servers: Server[] = [];
  private readonly clients = new Set<Socket>();
  /** By address: connections that were opened to see whether it takes any, and wait for the child's. */
  private readonly spares = new Map<string, Socket[]>();
  private isClosed = false;

  constructor(private readonly host: RelayHost) {}

  has({ host, port }: Address): boolean {
    return host === LOOPBACK && this.ownPorts.has(port);
  }

  portFor(address: Address): Promise<number> {
    return this.listen(formatAddress(address), (client) => this.relay(client, address));
  }

  /** An HTTP proxy, for a program whose connections the library does not see. */
  proxyPort(): Promise<number> {
    return this.listen('proxy', (client) =>
      peek(client, (head) => {
        const [, tunnel, url = `http://${tunnel}`] = PROXIED_REQUEST.exec(head.toString('latin1', 0, 4096)) ?? [];
        if (!URL.canParse(url) || url === 'http://undefined') return void client.destroy();
        if (tunnel) client.read(head.length);
        if (tunnel) client.write('HTTP/1.1 200 OK\r\n\r\n');
        const { hostname, port } = new URL(url);
        this.host.noteTraffic();
        this.relay(client, { host: hostname, port: Number(port || 80) });
      }),
    );
  }

  /** Rejects as the child's own connection would have failed. */
  async dialAhead(address: Address): Promise<void> {
    if (this.host.access.serviceAt(address) || firewall.rule?.answersFor(address)) return;
    if (this.redirect(address)) throw Object.assign(new Error('The firewall refuses it'), { code: 'ECONNREFUSED' });
    const socket = dial(address);
    await once(socket, 'connect');
    if (this.isClosed) return void socket.destroy();
    const key = formatAddress(address);
    this.spares.set(key, [...(this.spares.get(key) ?? []), socket]);
  }

  close(): void {
    this.isClosed = true;
    for (const server of this.servers) server.close();
    for (const socket of [...this.clients, ...[...this.spares.values()].flat()]) socket.destroy();
  }

  private listen(key: string, accept: (client: Socket) => void): Promise<number> {
    const open = async () => {
      const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => accept(this.track(client)));
      await once(server.listen({ port: 0, host: LOOPBACK, exclusive: true }), 'listening');
      const { port } = server.address() as AddressInfo;
      this.servers.push(server);
      this.ownPorts.add(port);
      if (this.isClosed) server.close();
      return port;
    };
    const port = this.ports.get(key) ?? open();
    this.ports.set(key, port);
    return port;
  }

  private track(client: Socket): Socket {
    const { noteTraffic } = this.host;
    this.clients.add(client);
    noteTraffic();
    return client.on('error', () => {}).on('close', () => this.clients.delete(client) && noteTraffic());
  }

  /** What passes here is no call, and may still set the child to work. */
  get traffic(): number {
    let bytes = 0;
    for (const { bytesRead, bytesWritten = 0 } of this.clients) bytes += bytesRead + bytesWritten;
    return bytes;
  }

  private redirect(address: Address): Address | undefined {
    const { caller, failTest } = this.host;
    return firewall.route(address, false, { name: caller.name, failTest });
  }

  private relay(client: Socket, address: Address): void {
    const service = this.host.access.serviceAt(address);
    if (service) return void service(client);
    const standIn = this.redirect(address);
    if (!standIn) return void this.splice(client, address, address);
    // The harness is the server here, so it can read what goes through TLS.
    peek(client, (bytes) => {
      if (!startsTls(bytes)) return void this.splice(client, address, standIn);
      const tls: typeof import('node:tls') = require('node:tls');
      const release = this.host.caller.hold('a TLS handshake', 'uncertain');
      const secure = new tls.TLSSocket(client, { isServer: true, ...firewall.rule?.certificate });
      this.track(secure).once('close', release);
      secure.once('secure', () => {
        this.splice(secure, address, standIn);
        release();
      });
    });
  }

  private splice(client: Socket, address: Address, target: Address): void {
    const { caller, isLocal, noteTraffic: told } = this.host;
    const server = this.spares.get(formatAddress(target))?.shift() ?? dial(target);
    if (server.destroyed) return void client.destroy();
    const own = `${LOOPBACK}:${client.localPort}`;
    const header = new RegExp(`(?<=\\r\\nhost: *)${own}(?=\\r\\n)`, 'i');
    const name = address.port === 80 ? address.host : formatAddress(address);
    const restore = (bytes: Buffer) =>
      bytes.includes(own) ? Buffer.from(bytes.toString('latin1').replace(header, name), 'latin1') : bytes;
    // Any user of this machine can reach a relay, and the login is a superuser's.
    const given = firewall.rule?.loginAt?.(formatAddress(target));
    const login = given && isOwnUsers(client) ? given : undefined;
    new RelayedConnection({ client, server, target, isLocal: isLocal(target), login, restore, told }, caller);
  }
}

function dial(address: Address): Socket {
  return connect({ ...address, noDelay: true, allowHalfOpen: true }).on('error', () => {});
}

/** Shows a client's first bytes, and leaves them to be read. */
function peek(client: Socket, see: (bytes: Buffer) => void): void {
  client.once('readable', () => {
    const bytes: Buffer | null = client.read();
    if (!bytes) return void client.destroy();
    client.unshift(bytes);
    see(bytes);
  });
}
