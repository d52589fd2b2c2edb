/** The base of every error that kafka-double raises on purpose. */
export class KafkaDoubleError extends Error {
  override name = 'KafkaDoubleError';
}

/** An option or argument that cannot be used. The message names it and says what would be right. */
export class InvalidOptionError extends KafkaDoubleError {
  override name = 'InvalidOptionError';

  constructor(
    readonly option: string,
    readonly problem: string,
  ) {
    super(`Invalid option "${option}": ${problem}`);
  }
}

/** Something that the chosen target cannot do, such as holding an internal step of a real broker. */
export class UnsupportedOnTargetError extends KafkaDoubleError {
  override name = 'UnsupportedOnTargetError';

  constructor(
    readonly feature: string,
    readonly target: string,
    reason: string,
  ) {
    super(`${feature} is not possible on the ${target} target: ${reason}`);
  }
}

/** A wait that gave up. The message shows what everyone was doing. */
export class WaitTimeoutError extends KafkaDoubleError {
  override name = 'WaitTimeoutError';
}
