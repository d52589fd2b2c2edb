import type { Duration } from '../../base/duration.js';

export interface WaitOptions {
  /** In cluster time. Ten minutes by default. */
  timeout?: Duration;
  /** In real time without progress. Four seconds by default, and a minute on real Kafka. */
  realTimeout?: Duration;
  /** How long the system runs on, or must be still. A minute of cluster time, and 100 ms for real-time clients. */
  quiet?: Duration;
}
