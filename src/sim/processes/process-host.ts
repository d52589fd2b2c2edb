import type { Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { Owner } from '../../base/clock.js';
import type { Happening } from '../../base/events/events.js';
import type { Random } from '../../base/random.js';
import type { ApiName } from '../../kafka/protocol/apis.js';
import type { CallTap } from '../net/call-tap.js';
import type { Path } from '../net/delayed-wire.js';
import type { MemoryRoute } from '../net/memory-socket.js';
import type { ClusterClock } from '../time/cluster-clock.js';
import type { Holds, Release } from '../time/holds.js';
import type { ClusterWaits } from '../waits/cluster-waits.js';
import type { ClientOptions, ClientSettings } from './client-settings.js';

/** One start of a process, as the cluster's listeners see it. */
export interface ClusterClient extends Owner {
  readonly name: string;
  readonly isPaused: boolean;
  /** Set for a child. */
  readonly path?: Path | undefined;
  requested(api: ApiName): void;
  /** A connection came over TCP, so whatever opened it lives in real time. */
  dialledOverTcp(): void;
}

/** A socket that a simulated process is connecting. */
export interface Dial {
  readonly socket: Socket;
  readonly address: Address;
  readonly options: object;
  routeWith(accept: MemoryRoute['accept']): MemoryRoute;
  hold(name: string): Release;
}

/** The listeners that one start of a process has to itself. */
export interface ClusterAccess {
  readonly hasOpenConnections: boolean;
  /** Without options, for the client that the process was started with. */
  settings(options?: ClientOptions): ClientSettings;
  /** Undefined where the address is not the cluster's. */
  route(dial: Dial): MemoryRoute | Error | undefined;
  /** For a child: its own port for one of the cluster's addresses, or for a hard-coded one. */
  brokerPortAt(address: Address): { port: number; isAsDialled: boolean } | undefined;
  /** For a child, which may look a name up before it says the port: whether that name leads here on some port. */
  isBrokerHost(name: string): boolean;
  /** For a child: what it is to trust besides the public authorities, in PEM. */
  trustedCertificate(): string | undefined;
  /** For a child: what takes its connections to a server of the harness's own, such as the schema registry. */
  serviceAt(address: Address): ((socket: Socket) => void) | undefined;
  /** Changes whenever bytes pass over TCP. NaN while a connection is closing. */
  readonly traffic: number;
  /** Lets its connections go on after a pause. */
  resume(): void;
  /** The process has ended. What it had sent is still served. */
  release(options: { keepPorts: boolean }): void;
}

export type OpenAccess = (client: ClusterClient) => Promise<ClusterAccess>;

/** What processes are handed by their cluster. */
export interface ProcessHost {
  readonly clock: ClusterClock;
  readonly holds: Holds;
  /** False where time is real, or a fake clock of the test's drives it. */
  readonly movesOwnTime: boolean;
  readonly waits: Pick<ClusterWaits, 'wait' | 'until'>;
  readonly random: Random;
  readonly tap: CallTap;
  /** What the random ids of processes are drawn from. */
  readonly idSeed: string;
  /** Throws where the options do not fit the cluster's listeners. */
  planAccess(options: ClientOptions | undefined): OpenAccess;
  /** Whether it consumes, and has asked for more after all that it was given. */
  isDoneWithRecords(process: string): boolean;
  wasGivenRecords(process: string): boolean;
  /** Whether it has committed all that it has fetched. A client that fetches ahead shows its progress in no other way. */
  hasCommittedAll(process: string): boolean;
  record(happening: Happening): void;
  passPoint(visit: { name: string; process: string; owner: Owner }, proceed: () => void): void;
  /** Runs a task as part of the cluster, at once. */
  act(task: () => void): void;
  /** When something was last written, committed or rebalanced. */
  lastChangeAt(): number;
  /** Grows with the turns of the event loop. */
  turns(): number;
  /** How much more time an `advance` has asked for. */
  demandedMs(): number;
  /** Something changed that may let time move on. */
  wake(): void;
  /** A process talked to something outside the cluster. */
  noteOutsideTraffic(process: string, repeats: boolean): void;
  /** Fails the test. */
  fail(error: Error): void;
}
