export interface Moment {
  readonly time: number;
  /** By the clients' stopwatch. */
  readonly realTime: number;
}
