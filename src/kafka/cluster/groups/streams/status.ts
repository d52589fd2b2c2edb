const STATUS_CODES = {
  STALE_TOPOLOGY: 0,
  MISSING_SOURCE_TOPICS: 1,
  INCORRECTLY_PARTITIONED_TOPICS: 2,
  MISSING_INTERNAL_TOPICS: 3,
  SHUTDOWN_APPLICATION: 4,
  ASSIGNMENT_DELAYED: 5,
};

/** What a successful heartbeat tells a member about the state of its application. */
export class Status {
  readonly statusCode: number;

  constructor(
    readonly name: keyof typeof STATUS_CODES,
    readonly statusDetail: string,
  ) {
    this.statusCode = STATUS_CODES[name];
  }
}
