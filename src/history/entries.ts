import type { Happening } from '../base/events/events.js';
import type { Request, Response } from '../kafka/protocol/apis.js';
import type { Link } from './traffic.js';

/** A request and what has become of it so far. Its record batches are clipped. */
export interface Exchange {
  readonly link: Link;
  readonly request: Request;
  /** Whether the broker has acted on it. */
  isApplied: boolean;
  /** The link's, when the request was applied. */
  principal?: string;
  /** Whether a fault had the broker apply only a part of it. */
  isTrimmed?: boolean;
  /** What the broker said. */
  outcome: Response | undefined;
  /** What the client was told, which a fault may have changed. */
  response: Response | undefined;
}

interface Stamped {
  readonly time: number;
  /** Higher than that of any earlier entry. */
  readonly serial: number;
}

export interface ExchangeEntry extends Stamped {
  readonly kind: 'request' | 'applied' | 'response';
  readonly exchange: Exchange;
}

export interface HappeningEntry extends Stamped {
  readonly kind: 'happening';
  readonly happening: Happening;
}

/** Something that a handle changed for the test, such as an `append`. It is not traffic, and not an event. */
export interface OwnCallEntry extends Stamped {
  readonly kind: 'own-call';
  readonly request: Request;
  readonly response: Response;
}

/** History as it is recorded: cheap to add to, and converted only when someone reads it. */
export type Entry = ExchangeEntry | HappeningEntry | OwnCallEntry;

/** The name of the topic with this id, where it is known. */
export type TopicNames = (id: string) => string | undefined;

/** What a limit has cost so far, with the stamp of the last entry to go. */
export interface Dropped extends Stamped {
  readonly count: number;
  readonly limit: number;
}

export interface Recording {
  readonly startTime: number;
  readonly entries: readonly Entry[];
  readonly dropped: Dropped | undefined;
  readonly topicName: TopicNames;
  now(): number;
}
