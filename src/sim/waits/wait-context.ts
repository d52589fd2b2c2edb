import type { Driver } from '../time/driver.js';
import type { Progress } from './progress.js';

/** What waits must know of their cluster. */
export interface WaitContext {
  readonly driver: Driver;
  readonly progress: Progress;
  readonly isRealKafka: boolean;
  /** Whether a client that lives in real time is connected, or a process that does is running. */
  hasRealTimeClients(): boolean;
  hasRealTimeProcesses(): boolean;
  /** Whether a process may be woken from outside at any moment, as a subscriber is. */
  mayBeWoken(): boolean;
  hasProcesses(): boolean;
  /** Whether the server of a simulated process is working on a request. */
  isServing(): boolean;
  /** Whether a process has called a server outside the cluster. */
  hasCalls(): boolean;
  /** Whether a rule is holding something. */
  isHolding(): boolean;
  /** Throws what has failed the test, or that the cluster has stopped. */
  assertRunning(): void;
  /** What everyone is doing, for the message of a wait that gives up. */
  describeActivity(): string;
}
