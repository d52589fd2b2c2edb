export interface Condition<T> {
  /** Completes "Gave up waiting for …". */
  readonly description: string;
  /** Holds once it neither throws nor returns false. It must only read. */
  check(): T | Promise<T>;
  /** Set where it reads nothing but the cluster, so that it need be asked only after something happened there. */
  readonly readsClusterOnly?: boolean;
  /** Set where it reads something else too, but only the cluster's clients can change that. */
  readonly isSelfContained?: boolean;
  /** Set where noticing a few milliseconds late does no harm, so that it need not be asked after each round trip. */
  readonly isPatient?: boolean;
  /** Whether an error from `check` is final, and ends the wait at once. */
  isFatal?(error: unknown): boolean;
}
