import { KafkaDoubleError, WaitTimeoutError } from '../../base/errors.js';
import { Errors, errorName, isRetriable } from '../../kafka/protocol/error-codes.js';
import { BrokerUnreachableError } from '../runtime.js';

/** The cluster cannot answer now, but may later. */
export class UnavailableError extends KafkaDoubleError {
  override name = 'UnavailableError';
}

/** A topic, a partition or a group that does not exist. */
export class NotFoundError extends KafkaDoubleError {
  override name = 'NotFoundError';
}

export function isTransient(error: unknown): error is Error {
  return error instanceof UnavailableError || error instanceof BrokerUnreachableError;
}

export interface Answer {
  readonly errorCode: number;
  readonly errorMessage?: string | null;
}

/** Returns an answer that carries no error. `action` completes "Cannot …". */
export function accepted<T extends Answer>(answer: T | undefined, action: string): T {
  if (answer === undefined) throw new UnavailableError(`Cannot ${action}: the broker's answer leaves it out.`);
  const { errorCode, errorMessage } = answer;
  if (errorCode === Errors.NONE) return answer;
  const message = `Cannot ${action}: Kafka answered ${errorName(errorCode)}.${errorMessage ? ` ${errorMessage}` : ''}`;
  throw isRetriable(errorCode) ? new UnavailableError(message) : new KafkaDoubleError(message);
}

/** For `catch`, where what cannot answer now is left out. */
export function skipTransient(error: unknown): undefined {
  if (!isTransient(error)) throw error;
  return undefined;
}

const NAMES_SHOWN = 20;

export function notFound(kind: 'topic' | 'group', name: string, existing: readonly string[]): NotFoundError {
  const shown = existing.toSorted().slice(0, NAMES_SHOWN).join(', ');
  const more = existing.length > NAMES_SHOWN ? ` and ${existing.length - NAMES_SHOWN} more` : '';
  const others = existing.length === 0 ? `There are no ${kind}s.` : `The ${kind}s are: ${shown}${more}.`;
  const advice =
    kind === 'topic' ? 'create it with kafka.createTopic()' : 'start its consumer and await group.ready() first';
  return new NotFoundError(`The ${kind} "${name}" does not exist. ${others} Check the name, or ${advice}.`);
}

/** For a wait for something that need not come. */
export function unlessTimeout(error: unknown): false {
  if (!(error instanceof WaitTimeoutError)) throw error;
  return false;
}
