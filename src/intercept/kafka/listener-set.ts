import type { Socket } from 'node:net';
import { type Address, formatAddress, LOOPBACK } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import type { Link, TrafficObserver } from '../../history/traffic.js';
import { type Arrival, usesTls } from '../../kafka/cluster/security/listeners.js';
import { DelayedWire, type Path } from '../../sim/net/delayed-wire.js';
import type { Wire } from '../../sim/net/wire.js';
import { realNow } from '../../sim/time/real-time.js';
import { javaAddress } from '../net/java-address.js';
import { dialledHost, type Layout, type PlacedListener } from '../net/layout.js';
import { reportTo, TcpListener, tcpWire } from '../net/tcp.js';
import { acceptTls, type TlsPolicy } from '../net/tls/accept-tls.js';
import type { KafkaAdapter } from './adapter.js';
import type { Backend } from './backend.js';
import { ClientConnection, type ClientProcess } from './client-connection.js';

/** The process that a listener set belongs to. */
export interface ListenerOwner extends ClientProcess {
  readonly isPaused: boolean;
  /** Set for a child. */
  readonly path?: Path | undefined;
  /** A connection came over TCP, so whatever opened it lives in real time. */
  dialledOverTcp(): void;
}

/** What all the listener sets of a cluster share. */
export interface NetworkContext {
  readonly layout: Layout;
  readonly backend: Backend;
  readonly adapter: KafkaAdapter;
  readonly traffic: Required<TrafficObserver>;
  readonly isolatedBrokers: ReadonlySet<number>;
  nextConnectionId(): number;
  act(task: () => void): void;
  fail(error: Error): void;
}

/** One listener of one broker. */
export interface Endpoint {
  readonly broker: number;
  readonly listener: PlacedListener;
}

/** A port for each endpoint. Metadata advertises only the set that a client came by, so it never leaves that set. */
export class ListenerSet {
  readonly connections = new Set<ClientConnection>();
  /** The hosts by which its process has reached the cluster. */
  readonly dialled = new Set<string>();
  private readonly servers: TcpListener[] = [];
  private readonly endpoints: (Endpoint & { readonly bound: Address; readonly advertised: Address })[] = [];

  private constructor(
    private readonly context: NetworkContext,
    private readonly owner: ListenerOwner | undefined,
  ) {}

  /** The ports that the options name go to the listener set that belongs to no process. */
  static async open(context: NetworkContext, owner: ListenerOwner | undefined): Promise<ListenerSet> {
    const listenerSet = new ListenerSet(context, owner);
    try {
      for (const listener of context.layout.listeners) {
        for (const [index, broker] of context.backend.brokerIds.entries()) {
          await listenerSet.openEndpoint({ broker, listener }, index);
        }
      }
    } catch (error) {
      listenerSet.close('the cluster could not start');
      throw error;
    }
    return listenerSet;
  }

  /** For a client's bootstrap setting. */
  get addresses(): string[] {
    return this.addressesOf(this.context.layout.listeners[0]);
  }

  addressesOf(listener: PlacedListener): string[] {
    return this.endpoints.filter((endpoint) => endpoint.listener === listener).map(({ bound }) => formatAddress(bound));
  }

  /** As it is advertised. */
  addressOf(brokerId: number, listener = this.context.layout.listeners[0]): Address {
    const endpoint = this.endpoints.find(
      (candidate) => candidate.broker === brokerId && candidate.listener === listener,
    );
    // A real cluster may name a broker that was not there at the start. It has no listener, and port 0 says so.
    return endpoint?.advertised ?? { host: LOOPBACK, port: 0 };
  }

  /** Where it listens, whatever is advertised. */
  portOf({ broker, listener }: Endpoint): number {
    return Number(this.endpoints.find((one) => one.broker === broker && one.listener === listener)?.bound.port);
  }

  /** Changes whenever bytes pass over TCP. NaN while a connection is closing. */
  get traffic(): number {
    return this.servers.reduce((sum, server) => sum + server.traffic, 0);
  }

  get hasTls(): boolean {
    return this.context.layout.tls !== undefined;
  }

  get hasOpenConnections(): boolean {
    for (const connection of this.connections) if (connection.isOpen) return true;
    return false;
  }

  endpointAt({ host, port }: Address): Endpoint | undefined {
    const isLocal = host === LOOPBACK || host === 'localhost';
    return this.endpoints.find(({ bound }) => bound.port === port && (isLocal || bound.host === host));
  }

  /** False where the broker is down. An isolated one is silent even about that. */
  answers(broker: number): boolean {
    return this.context.backend.accepts(broker) || this.context.isolatedBrokers.has(broker);
  }

  /** Closes the ports of brokers that are down, and opens those of brokers that are back. */
  followBrokers(): void {
    for (const [index, server] of this.servers.entries()) {
      const { broker } = this.endpoints[index] as Endpoint;
      if (this.answers(broker)) server.reopen((error) => this.context.fail(portLost(broker, server.address, error)));
      else server.refuse();
    }
  }

  /** Undefined for a listener without TLS. */
  tlsPolicyOf(listener: PlacedListener): TlsPolicy | undefined {
    const { layout, backend } = this.context;
    if (!layout.tls || !usesTls(listener)) return undefined;
    const shown = this.owner && layout.tls.shownTo({ isChild: this.owner.path !== undefined, dialled: this.dialled });
    const setup = { ...layout.tls, ...shown };
    return { setup, clientAuth: listener.clientAuth, leavesVerdictToBroker: backend.isProxied === true };
  }

  /** Takes a connection whose TLS, if it has any, is dealt with. `undefined` where the broker does not answer. */
  accept(
    { broker, listener }: Endpoint,
    wire: Wire,
    arrival: Partial<Arrival> = {},
    isSuspended = () => false,
  ): ClientConnection | undefined {
    const { backend, adapter, traffic, isolatedBrokers, act } = this.context;
    if (!this.answers(broker)) return undefined;
    const connection: ClientConnection = new ClientConnection({
      id: this.context.nextConnectionId(),
      broker,
      clientProcess: this.owner,
      arrival: { listener, clientHost: `/${LOOPBACK}`, ...arrival },
      wire,
      backend,
      adapter,
      traffic,
      act,
      addressOf: (brokerId) => this.addressOf(brokerId, listener),
      isSilenced: () => isolatedBrokers.has(broker) || isSuspended(),
      finished: () => this.connections.delete(connection),
    });
    this.connections.add(connection);
    return connection;
  }

  /** Tells history of a connection that got no further than TLS. */
  noteRefusal({ broker }: Endpoint, reason: string): void {
    const { owner, context } = this;
    const link: Link = {
      id: context.nextConnectionId(),
      broker,
      process: owner?.name,
      incarnation: owner,
      clientId: undefined,
      owner: { presence: 'gone' },
      isOpen: false,
    };
    context.traffic.opened(link);
    context.traffic.closed(link, 'cluster', reason);
  }

  /** Lets silenced connections go on. */
  resume(): void {
    for (const connection of [...this.connections]) connection.resume();
  }

  /** The owner has ended. What it had sent is still served, as a kernel would deliver it. */
  release({ keepPorts }: { keepPorts: boolean }): void {
    for (const server of this.servers.splice(0)) keepPorts ? server.retire() : server.close();
    for (const connection of [...this.connections]) connection.abandoned();
  }

  close(reason: string): void {
    for (const connection of [...this.connections]) connection.cut(reason);
    for (const server of this.servers.splice(0)) server.close();
  }

  private async openEndpoint(endpoint: Endpoint, index: number): Promise<void> {
    const { ports, portOption, advertised } = endpoint.listener;
    const { layout, act } = this.context;
    const port = this.owner ? 0 : (ports[index] ?? 0);
    const accept = (socket: Socket) => act(() => this.acceptTcp(endpoint, socket));
    const server = await TcpListener.open(port, accept, { host: layout.host, portOption });
    this.servers.push(server);
    const bound = { host: dialledHost(layout.host), port: server.address.port };
    this.endpoints.push({ ...endpoint, bound, advertised: { ...bound, ...advertised[index] } });
  }

  private acceptTcp(endpoint: Endpoint, raw: Socket): void {
    const { act } = this.context;
    this.owner?.dialledOverTcp();
    const clientHost = `/${javaAddress(raw.remoteAddress ?? LOOPBACK)}`;
    const admit = (socket: Socket, certificate?: Arrival['certificate']) => {
      const arrival = { clientHost, certificate, ...(!this.owner?.path?.isDelayed && { wallClock: realNow }) };
      // A native client's threads cannot be paused, so its connections are.
      const path = this.owner?.path;
      const wire = path ? new DelayedWire(tcpWire(socket), path, () => socket.writableNeedDrain) : tcpWire(socket);
      const connection = this.accept(endpoint, wire, arrival, () => this.owner?.isPaused === true);
      if (connection) reportTo(connection, socket, act);
      else if (socket === raw) raw.resetAndDestroy();
      else socket.destroy();
    };
    const policy = this.tlsPolicyOf(endpoint.listener);
    if (!policy || !this.answers(endpoint.broker)) {
      admit(raw);
      return;
    }
    acceptTls(raw, policy, (handshake) => {
      const hasClosed = this.servers.length === 0;
      if (hasClosed) raw.destroy();
      else if ('refusal' in handshake) act(() => this.noteRefusal(endpoint, handshake.refusal));
      else act(() => admit(handshake.socket, handshake.certificate));
    });
  }
}

function portLost(broker: number, address: Address, { code }: NodeJS.ErrnoException): Error {
  const why = code === 'EADDRINUSE' ? 'another program took that port while the broker was down' : code;
  return new KafkaDoubleError(`Broker ${broker} cannot listen at ${formatAddress(address)} again: ${why}.`);
}
