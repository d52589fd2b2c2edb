import { type ErrorName, Errors } from '../../protocol/error-codes.js';

/** Why the controller turned a request down, in the two fields that responses have for it. */
export class Refusal {
  readonly errorCode: number;

  constructor(
    error: ErrorName,
    /** Null where Kafka has nothing to add to the error's name. */
    readonly errorMessage: string | null,
  ) {
    this.errorCode = Errors[error];
  }
}

export function unknownPartition(topic: string, partition: number): Refusal {
  return new Refusal('UNKNOWN_TOPIC_OR_PARTITION', `There is no partition ${partition} of a topic '${topic}'.`);
}

export function unknownTopic(topic: string): Refusal {
  return new Refusal('UNKNOWN_TOPIC_OR_PARTITION', `There is no topic '${topic}'.`);
}
