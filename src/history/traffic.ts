import type { Owner } from '../base/clock.js';
import type { Happening } from '../base/events/events.js';
import type { Request, Response } from '../kafka/protocol/apis.js';

/** One connection from a client to a broker. */
export interface Link {
  readonly id: number;
  readonly broker: number;
  /** The name of the process whose listener it came to. */
  readonly process: string | undefined;
  /** Tells one run of that process from the next. */
  readonly incarnation: object | undefined;
  /** That of its latest request. */
  readonly clientId: string | undefined;
  /** Who the broker takes the client for, where it says so and the client is not anonymous. */
  readonly principal?: string | undefined;
  readonly owner: Owner;
  readonly isOpen: boolean;
}

/** Sees what clients and brokers say to each other, on any target. The harness's own calls are not traffic. */
export interface TrafficObserver {
  opened?(link: Link): void;
  /** A request arrived. A fault may still keep it from the broker. */
  requested?(link: Link, request: Request): void;
  /** The broker applied a request. The client may never hear of it. An acks=0 produce has no response. */
  applied?(link: Link, request: Request, response: Response | undefined): void;
  /** A response is on its way to the client. */
  responded?(link: Link, request: Request, response: Response): void;
  closed?(link: Link, by: 'client' | 'cluster', reason: string | undefined): void;
}

export interface Watcher extends TrafficObserver {
  /** Hears every happening where the history has a limit, to let go of what it knows of things that have ended. */
  prune?(happening: Happening): void;
}
