import type { Link } from '../../history/traffic.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';

/** One request's way through its connection. The next request waits until `respond` has been called. */
export interface Passage {
  /** Has the broker apply a request: the one that came, or one in its place. It works after the client has hung up. */
  forward(request: Request, applied: (response: Response | undefined) => void): void;
  /** Sends the client a response, or none where none is due. */
  respond(response: Response | undefined): void;
  /** Closes the connection, and discards the requests that were waiting behind this one. */
  disconnect(reason: string): void;
}

/** Stands between every client connection and the brokers. */
export interface Stage {
  handle(link: Link, request: Request, passage: Passage): void;
}
