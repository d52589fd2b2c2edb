import type { Clock } from '../../base/clock.js';
import type { Link } from '../../history/traffic.js';
import { type ApiName, expectsResponse, type Request } from '../../kafka/protocol/apis.js';
import type { Passage } from './stage.js';

/** A request that follows an unanswered one of its API this much later is a retry, and one sooner is pipelined. */
const RETRY_AFTER_MS = 1000;

/**
 * Connections on which a message was lost. Responses keep their order, so nothing behind it can be answered. Most
 * clients time out and dial again. One that retries on the same connection is reset, as a half-open one would be.
 */
export class Silences {
  private readonly unansweredSince = new WeakMap<Link, Map<ApiName, number>>();

  constructor(private readonly clock: Clock) {}

  has(link: Link): boolean {
    return this.unansweredSince.has(link);
  }

  /** Leaves this request unanswered, and with it all that follow on its connection. */
  swallow(link: Link, request: Request, passage: Passage): void {
    const unanswered = this.unansweredSince.get(link) ?? new Map<ApiName, number>();
    const since = unanswered.get(request.api) ?? this.clock.now();
    if (expectsResponse(request)) this.unansweredSince.set(link, unanswered.set(request.api, since));
    if (this.clock.now() - since < RETRY_AFTER_MS) passage.respond(undefined);
    else passage.disconnect(`${request.api} was retried on a connection that had lost a message`);
  }
}
