import type { Owner } from '../../../base/clock.js';
import type { Answer, HttpRequest } from '../../../registry/rest/router.js';
import type { Sender } from '../host.js';

/** One request and the way back to its client, over whatever transport. */
export interface Incoming {
  readonly request: HttpRequest;
  readonly sender: Sender | undefined;
  /** Whose time a delay runs in, and whether it still listens. */
  readonly owner: Owner;
  respond(answer: Answer): void;
  disconnect(): void;
}

export type Serve = (incoming: Incoming) => void;
