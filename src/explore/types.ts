import type { Kafka, KafkaOptions } from '../api/kafka.js';

export const DEFAULT_FAULTS = [
  'crash',
  'stop',
  'pause',
  'lost-response',
  'error',
  'outage',
  'rebalance',
  'broker-crash',
  'broker-silence',
  'reorder',
] as const;
/** Whether an app must cope with these is the user's to say. */
export const INPUT_FAULTS = ['duplicate', 'poison'] as const;
export const FAULT_KINDS = [...DEFAULT_FAULTS, ...INPUT_FAULTS] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

/** After these a call or a send fails, and the app decides what follows. */
export const SERVER_FAULTS: readonly FaultKind[] = [
  'error',
  'outage',
  'lost-response',
  'broker-crash',
  'broker-silence',
];

export type Scenario = (kafka: Kafka) => Promise<void>;

/** All that is given must hold. In a list, one must. */
export interface FaultFilter {
  process?: string | string[];
  kind?: FaultKind | FaultKind[];
  /** Part of what the timeline calls it, such as 'INSERT invoices' or 'Produce'. */
  operation?: string | RegExp | (string | RegExp)[];
}

export interface ExploreOptions extends KafkaOptions {
  /** By default all but 'duplicate' and 'poison'. */
  faults?: readonly FaultKind[];
  /** How many faults one run may have, besides a reorder. One by default. */
  depth?: number;
  /** 1000 by default. Where there are more, runs are sampled by `seed`, and the report says so. */
  maxRuns?: number;
  /** Go on after the first finding. */
  all?: boolean;
  /** Also fail a run whose effects are lost, repeated or different. With 'at-least-once' they may be repeated. */
  expect?: 'exactly-once' | 'at-least-once';
  /** What `expect` does not compare: a sink such as 'audit', or a field such as 'outbox.attempts'. */
  ignore?: (string | RegExp)[];
  only?: FaultFilter | FaultFilter[];
  skip?: FaultFilter | FaultFilter[];
  /** Known findings, each by its id or by part of its summary. They fail nothing, unless they no longer occur. */
  accept?: (string | RegExp)[];
  /** Such as '2/8': the second of eight shares of the runs. */
  shard?: string;
  /** For a scenario that is given as a file: how many runs go side by side. */
  workers?: number;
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

/** The failures that have one cause. */
export interface Finding {
  /** It stays the same while the app's lines move. */
  id: string;
  /** What went wrong, and where in the app. */
  summary: string;
  /** What the app threw or logged. */
  appError: string | undefined;
  /** Set where the pattern is a known one. */
  remedy: string | undefined;
  /** The place in the manual that explains that pattern. */
  link?: string;
  /** With `expect`: the options that would let its first failure pass, if it is no bug. */
  allowedBy?: { expect?: 'at-least-once'; ignore?: string[] };
  isAccepted: boolean;
  failures: Failure[];
}

/** What `expect` has learnt from the undisturbed runs. */
export interface EffectsReport {
  /** Such as "topic invoices (2 effects)". */
  compared: string[];
  /** The fields that differ between undisturbed runs, and so are compared in part or not at all. */
  varying: string[];
  /** The POSTs that are taken for reads, and so are not compared. */
  reads: string[];
}

export interface Report {
  runs: number;
  /** Whether every point was tried with every fault that could make a difference there, to the full depth. */
  exhaustive: boolean;
  /** False where anything lived in real time or talked to an outside server, or two undisturbed runs differed. */
  deterministic: boolean;
  /** Why it is not exhaustive, or not deterministic. */
  caveats: string[];
  /** Those of findings that are not accepted. */
  failures: Failure[];
  findings: Finding[];
  /** Only with `expect`. */
  effects?: EffectsReport;
}
