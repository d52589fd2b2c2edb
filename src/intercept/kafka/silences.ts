import type { Clock } from '../../base/clock.js';
import type { Link } from '../../history/traffic.js';
import type { ApiName } from '../../kafka/protocol/apis.js';
import { disconnect } from '../effects.js';
import type { Interception, Operation } from '../operation.js';
import type { Interceptor } from '../pipeline.js';
import { isKafka, type KafkaInterception, KafkaOperation } from './operation.js';

/** A request that follows an unanswered one of its API this much later is a retry, and one sooner is pipelined. */
const RETRY_AFTER_MS = 1000;

/**
 * Connections on which a message was lost. Responses keep their order, so nothing behind it can be answered. Most
 * clients time out and dial again. One that retries on the same connection is reset, as a half-open one would be.
 */
export class Silences implements Interceptor {
  private readonly unansweredSince = new WeakMap<Link, Map<ApiName, number>>();

  constructor(private readonly clock: Clock) {}

  accepts(operation: Operation): boolean {
    return operation instanceof KafkaOperation && this.unansweredSince.has(operation.link);
  }

  before(at: Interception): void {
    if (isKafka(at)) this.drop(at);
  }

  /** Leaves this request unanswered, and with it all that follow on its connection. */
  drop(at: KafkaInterception): void {
    const { link, request, expectsAnswer } = at.operation;
    const unanswered = this.unansweredSince.get(link) ?? new Map<ApiName, number>();
    const since = unanswered.get(request.api) ?? this.clock.now();
    if (expectsAnswer) this.unansweredSince.set(link, unanswered.set(request.api, since));
    if (this.clock.now() - since < RETRY_AFTER_MS) at.channel.respond(undefined);
    else disconnect(at, `${request.api} was retried on a connection that had lost a message`);
  }
}
