import type { Duration } from '../../base/duration.js';

export interface WaitOptions {
  /** In cluster time. Ten minutes by default. */
  timeout?: Duration | undefined;
  /** In real time without progress. By default four seconds, ten with a child, and a minute during real work or on real Kafka. */
  realTimeout?: Duration | undefined;
  /** How long the system runs on, or must be still. A minute of cluster time, and 100 ms for real-time clients. */
  quiet?: Duration | undefined;
}
