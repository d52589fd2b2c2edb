import { Errors } from '../../protocol/error-codes.js';

/** A refusal that the client is told of. Only some APIs have room for its `detail`. */
export class GroupError extends Error {
  override name = 'GroupError';

  constructor(
    readonly code: number,
    readonly detail: string | null = null,
  ) {
    super(detail ?? undefined);
  }
}

/** Runs `operation`, and returns its refusal instead of throwing it. */
export function attempt<T>(operation: () => T): T | GroupError {
  try {
    return operation();
  } catch (error) {
    if (error instanceof GroupError) return error;
    throw error;
  }
}

/** NONE, or the code with which `operation` was refused. */
export function errorCodeOf(operation: () => void): number {
  const outcome = attempt(operation);
  return outcome instanceof GroupError ? outcome.code : Errors.NONE;
}

/** Clients know nothing of the log behind their coordinator, so its errors are put in a coordinator's terms. */
export function asCoordinatorError(logErrorCode: number): number {
  switch (logErrorCode) {
    case Errors.NETWORK_EXCEPTION:
      return Errors.COORDINATOR_LOAD_IN_PROGRESS;
    case Errors.UNKNOWN_TOPIC_OR_PARTITION:
    case Errors.NOT_ENOUGH_REPLICAS:
    case Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    case Errors.REQUEST_TIMED_OUT:
      return Errors.COORDINATOR_NOT_AVAILABLE;
    case Errors.NOT_LEADER_OR_FOLLOWER:
    case Errors.KAFKA_STORAGE_ERROR:
      return Errors.NOT_COORDINATOR;
    case Errors.MESSAGE_TOO_LARGE:
    case Errors.RECORD_LIST_TOO_LARGE:
      return Errors.UNKNOWN_SERVER_ERROR;
    default:
      return logErrorCode;
  }
}
