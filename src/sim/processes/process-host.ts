import type { Address } from '../../base/address.js';
import type { Clock, Owner, Timer } from '../../base/clock.js';
import type { Happening } from '../../base/events/events.js';
import type { Random } from '../../base/random.js';
import type { Endpoint, ListenerSet } from '../../intercept/kafka/listener-set.js';
import type { Network } from '../../intercept/kafka/network.js';
import type { PlacedListener } from '../../intercept/net/layout.js';
import type { Service } from '../net/service.js';
import type { WaitOptions } from '../waits/wait-options.js';
import type { ClientOptions, ClientSettings } from './client-settings.js';

export interface ProcessClock extends Clock {
  /** A timer that by itself changes nothing in the cluster. */
  processTimer(delayMs: number, fire: () => void): Timer;
  /** Delivers a message. The clock moves for it even while nobody waits. */
  afterRoundTrip(deliver: () => void): void;
}

/** How long the clock makes way for a process's real sockets, in real time. */
export interface OutsideIo {
  readonly answerWaitMs: number;
  readonly trafficWaitMs: number;
}

export interface ClientPlan {
  readonly listener: PlacedListener;
  settingsAt(listenerSet: ListenerSet): ClientSettings;
}

/** What processes are handed by their cluster. */
export interface ProcessHost {
  readonly clock: ProcessClock;
  readonly network: Network;
  readonly random: Random;
  /** What the random ids of processes are drawn from. */
  readonly idSeed: string;
  readonly outsideIo: OutsideIo;
  /** Throws where the options do not fit the cluster's listeners. */
  planClient(options: ClientOptions | undefined): ClientPlan;
  /** Where one of the cluster's own addresses leads, or a hard-coded one, which stands for the process's `listener`. */
  endpointAt(address: Address, listener: PlacedListener): Endpoint | undefined;
  /** What else listens at an address, such as a schema registry. */
  serviceAt(address: Address): Service | undefined;
  record(happening: Happening): void;
  passPoint(visit: { name: string; process: string; owner: Owner }, proceed: () => void): void;
  /** Runs a task as part of the cluster, at once. */
  act(task: () => void): void;
  /** Something changed that may let time move on. */
  wake(): void;
  /** A process talked to something outside the cluster. */
  noteOutsideTraffic(process: string): void;
  /** Fails the test. */
  fail(error: Error): void;
  wait<T>(promise: Promise<T>, description: string, options?: WaitOptions): Promise<T>;
}
