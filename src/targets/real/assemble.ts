import { randomBytes } from 'node:crypto';
import { type Address, LOOPBACK } from '../../base/address.js';
import type { Route } from '../../intercept/kafka/route.js';
import { authorityCertificate, standInFor } from '../../intercept/net/tls/authority.js';
import type { Blueprint } from '../../kafka/cluster/blueprint.js';
import { type Arrival, usesTls } from '../../kafka/cluster/security/listeners.js';
import { Links } from './links/links.js';
import { Member } from './member.js';
import { brokerSettings, controllerIdOf, controllerSettings, type Listener } from './node-settings.js';
import { type ReservedPort, reservePort } from './ports.js';
import type { RealCluster } from './real-cluster.js';
import { RealMachines } from './real-machines.js';
import type { NodePlan, Runtime } from './runtime.js';
import { clientListeners, kafkaNameOf, ownLogin, scramArguments } from './security-settings.js';

/** Wires up and starts a cluster on `runtime`, which is disposed of when the cluster stops or fails to start. */
export async function assembleCluster(runtime: Runtime, blueprint: Blueprint): Promise<RealCluster> {
  const assembly = new Assembly(runtime, blueprint);
  try {
    return await assembly.start();
  } catch (error) {
    await assembly.stop();
    throw error;
  }
}

class Assembly {
  readonly #clusterId = newClusterId();
  readonly #links = new Links();
  readonly #reserved: ReservedPort[] = [];
  /** By broker id, and then by name. */
  readonly #clientListeners = new Map<number, Record<string, Listener>>();
  #stopped: Promise<void> | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly blueprint: Blueprint,
  ) {}

  async start(): Promise<RealCluster> {
    const { brokerIds } = this.blueprint;
    const quorum = await this.#relayedListener(controllerIdOf(this.blueprint));
    const controller = this.#controller(quorum);
    const brokers = new Map<number, Member>();
    for (const id of brokerIds) brokers.set(id, await this.#broker(id, quorum.advertised));

    // Brokers wait for the controller by themselves, so all start at once.
    await Promise.all(
      [controller, ...brokers.values()].map(async (member) => {
        await member.start();
        await member.serving(brokerIds);
      }),
    );
    return {
      kind: this.runtime.kind,
      addresses: new Map(
        [...this.#clientListeners].map(([id, all]) => [id, (Object.values(all)[0] as Listener).advertised]),
      ),
      routeTo: (id, arrival) => (arrival ? this.#routeFor(id, arrival) : (brokers.get(id) as Member).address),
      machines: new RealMachines(this.runtime.kind, controller, brokers, this.#links),
      stop: () => this.stop(),
    };
  }

  stop(): Promise<void> {
    this.#stopped ??= this.runtime.dispose().finally(async () => {
      await this.#links.close();
      await Promise.all(this.#reserved.map((port) => port.release()));
    });
    return this.#stopped;
  }

  #controller(listener: Listener): Member {
    const id = controllerIdOf(this.blueprint);
    const { port } = listener.bound;
    const settings = controllerSettings(this.blueprint, listener, this.runtime.logDirectoryOf(id));
    return this.#member(
      { id, role: 'controller', settings, ports: [port], scram: scramArguments(this.blueprint) },
      port,
    );
  }

  async #broker(id: number, controller: Address): Promise<Member> {
    const clients: Record<string, Listener> = {};
    for (const listener of clientListeners(this.blueprint)) {
      const port = await this.#reservePort();
      clients[kafkaNameOf(listener)] = {
        bound: { host: this.runtime.bindHost, port },
        advertised: { host: LOOPBACK, port },
      };
    }
    this.#clientListeners.set(id, clients);
    const internal = await this.#relayedListener(id);
    const logDirectory = this.runtime.logDirectoryOf(id);
    const settings = brokerSettings(this.blueprint, { id, logDirectory, clients, internal, controller });
    const ports = [...Object.values(clients), internal].map(({ bound }) => bound.port);
    // The harness goes in as the other nodes do, but past the relay, so that it is never cut off.
    return this.#member({ id, role: 'broker', settings, ports }, internal.bound.port);
  }

  #routeFor(brokerId: number, { listener, certificate }: Arrival): Route {
    const address = this.#clientListeners.get(brokerId)?.[kafkaNameOf(listener)]?.advertised;
    if (!address) throw new RangeError(`Broker ${brokerId} has no listener ${listener.name}`);
    if (!usesTls(listener)) return address;
    return { ...address, tls: { ca: authorityCertificate(), ...(certificate && standInFor(certificate)) } };
  }

  #member(node: Omit<NodePlan, 'clusterId' | 'features'>, port: number): Member {
    const plan = { ...node, clusterId: this.#clusterId, features: this.blueprint.features };
    return new Member(plan, { host: LOOPBACK, port, login: ownLogin(this.blueprint) }, this.runtime.createNode(plan));
  }

  /** A listener that other nodes reach through a relay. */
  async #relayedListener(nodeId: number): Promise<Listener> {
    const port = await this.#reservePort();
    const relayPort = await this.#links.relayTo(nodeId, { host: LOOPBACK, port });
    return { bound: { host: this.runtime.bindHost, port }, advertised: await this.runtime.exposeToNodes(relayPort) };
  }

  async #reservePort(): Promise<number> {
    const reserved = await reservePort();
    this.#reserved.push(reserved);
    return reserved.port;
  }
}

/** Like Kafka's own, it never starts with a dash, which its tools would take for an option. */
function newClusterId(): string {
  return randomBytes(16).toString('base64url').replace(/^-/, 'A');
}
