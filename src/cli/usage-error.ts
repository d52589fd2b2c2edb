import { KafkaDoubleError } from '../base/errors.js';

/** A command line or a config file that cannot be used. The message says what would be right. */
export class UsageError extends KafkaDoubleError {
  override name = 'UsageError';
}
