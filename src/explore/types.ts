import type { Kafka, KafkaOptions } from '../api/kafka.js';

export const FAULT_KINDS = ['crash', 'pause', 'lost-response', 'error', 'rebalance', 'broker-crash'] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export type Scenario = (kafka: Kafka) => Promise<void>;

export interface ExploreOptions extends KafkaOptions {
  /** `['crash']` by default. */
  faults?: FaultKind[];
  /** How many faults one run may have. One by default. */
  depth?: number;
  /** 1000 by default. Where there are more, runs are sampled by `seed`, and the report says so. */
  maxRuns?: number;
  /** Go on after the first failure. */
  all?: boolean;
  /** Run just this failure. `$KAFKA_DOUBLE_REPLAY` does so for the exploration that made it. */
  replay?: string;
  signal?: AbortSignal;
}

export interface Failure {
  /** The token that runs it again. */
  replay: string;
  /** What happened, a sentence for each fault. */
  faults: string[];
  error: unknown;
  timeline: string;
}

export interface Report {
  runs: number;
  /** Whether every point was tried with every fault, to the full depth. */
  exhaustive: boolean;
  /** False where anything lived in real time or talked to an outside server, or two undisturbed runs differed. */
  deterministic: boolean;
  /** Why it is not exhaustive, or not deterministic. */
  caveats: string[];
  failures: Failure[];
}
