import type { Duration } from '../../base/duration.js';
import type { CallProtocol } from '../../base/events/call-events.js';
import type { BrokerHandle, Occurrences, ProcessHandle, Rule } from '../rules/types.js';
import type { SeenCalls } from './call.js';

type Pattern = string | RegExp;

interface SqlFields {
  /** Text is looked for anywhere in it, whatever its case, spacing and quotes. */
  statement?: Pattern;
}

interface Fields {
  /** `path` is without the query, and `host` without the port. */
  http: { method?: Pattern; path?: Pattern; host?: Pattern };
  postgres: SqlFields;
  mysql: SqlFields;
  redis: { command?: Pattern; key?: Pattern };
  mongodb: { command?: Pattern; collection?: Pattern };
  tcp: unknown;
}

/** Which calls are meant. All that is given must hold. */
export type CallMatch<P extends CallProtocol = CallProtocol> = Fields[P] &
  Occurrences & {
    /** The caller, or its name. */
    process?: ProcessHandle | string;
    /** Must be synchronous. */
    where?: (call: SeenCalls[P]) => boolean;
  };

/** What can happen to a call or its answer. */
export interface CallFault<P extends CallProtocol = CallProtocol> {
  /** Answers with an error in the protocol's own terms: 503, 'UNAVAILABLE', '40001', 1213 or 'READONLY'. */
  fail(error: string | number, message?: string): CallRule<P>;
  /** Silence, on an open connection. */
  drop(): CallRule<P>;
  disconnect(): CallRule<P>;
  /** Stops there until `release`. */
  hold(): CallRule<P>;
  delay(by: Duration): CallRule<P>;
  /** Kills `victim`, by default the caller. */
  crash(victim?: ProcessHandle | BrokerHandle): CallRule<P>;
}

export interface CallRule<P extends CallProtocol = CallProtocol> extends Omit<Rule<SeenCalls[P]>, 'release'> {
  /** Lets go of all that it holds or delays, or fails it with that error instead, and holds nothing more. */
  release(options?: { fail?: string | number }): Promise<void>;
}
