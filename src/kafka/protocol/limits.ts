import { MalformedError } from './error-codes.js';

/** In all the lists of one request together. */
export const MAX_REQUEST_ITEMS = 250_000;
/** Records and their headers together. */
export const MAX_BATCH_ITEMS = 1_000_000;
/** Kafka streams records and has no such limit, but we hold them in memory. */
export const MAX_INFLATED_BYTES = 256 * 1024 * 1024;
/** In memory, without its record batches. A few bytes can ask for a large thing, and a request may repeat them. */
export const MAX_ANSWER_BYTES = 128 * 1024 * 1024;
export const MAX_STRING_BYTES = 0x7fff;

/** An item of one byte becomes an object of a hundred, so a limit on bytes alone does not protect the heap. */
export class ItemBudget {
  private spent = 0;

  constructor(
    private readonly limit: number,
    private readonly what: string,
  ) {}

  spend(count: number): void {
    this.spent += count;
    if (this.spent > this.limit) throw new MalformedError(`kafka-double reads at most ${this.limit} ${this.what}`);
  }
}

/** The work that reading records may take. The batches of one request share it, and one that fails has spent too. */
export class RecordsBudget {
  readonly items: ItemBudget;

  constructor(
    public inflatableBytes = MAX_INFLATED_BYTES,
    items = MAX_BATCH_ITEMS,
  ) {
    this.items = new ItemBudget(items, 'records and headers at once');
  }

  inflate(bytes: number): void {
    if (bytes > this.inflatableBytes) throw new RangeError(`it inflates to more than ${this.inflatableBytes} bytes`);
    this.inflatableBytes -= bytes;
  }

  /** For work that is done already, and so cannot be refused. */
  forfeit(bytes: number): void {
    this.inflatableBytes = Math.max(0, this.inflatableBytes - bytes);
  }
}

/** A string that the protocol has no room for, as when a client's longest possible name is given a suffix. */
export class StringTooLongError extends RangeError {
  constructor(length: number) {
    super(`A string of ${length} bytes is too long for the protocol`);
  }
}
