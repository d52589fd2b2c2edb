import type { Failure } from '../intercept/operation.js';
import type { FaultKind } from './types.js';

/** The pipeline's phases, and `at` for a `crashPoint`. */
export const PHASES = ['before', 'at', 'after', 'answered'] as const;
export type Phase = (typeof PHASES)[number];

/** The phases in which each fault is tried. In any other it cannot happen, or equals itself in a neighbouring phase. */
const PHASES_OF: Record<FaultKind, readonly Phase[]> = {
  crash: PHASES,
  pause: ['before', 'at', 'after'],
  'lost-response': ['after'],
  error: ['before', 'after'],
  rebalance: ['before', 'at'],
  'broker-crash': ['before', 'after'],
};

/** A process that has had a call's answer may be about to sleep, so a pause there equals no other. */
export function phasesOf(kind: FaultKind, isCall: boolean): readonly Phase[] {
  return kind === 'pause' && isCall ? PHASES : PHASES_OF[kind];
}

/** A place in a run, named so that it can be found again in another. */
export interface Point {
  readonly process: string;
  readonly phase: Phase;
  /** Of the API or the crash point, or a call's protocol and verb, such as "postgres.INSERT". */
  readonly name: string;
  /** From 1, across restarts. An attempt that the broker refused does not count, as their number differs on real Kafka. */
  readonly occurrence: number;
}

export interface PlannedFault extends Point {
  readonly kind: FaultKind;
  readonly error?: Failure['error'];
}

/** The faults of one run, in the order in which they are injected. */
export type Schedule = readonly PlannedFault[];

/** A point as one run came by it. */
export interface SeenPoint extends Point {
  /** Such as "Produce to invoices". */
  readonly label: string;
  /** The label of what the process last finished. */
  readonly previous: string | undefined;
  readonly isLookup: boolean;
  readonly expectsAnswer: boolean;
  /** What a healthy server may answer here. */
  readonly errors: readonly Failure['error'][];
  readonly isGroupMember: boolean;
  readonly isCall: boolean;
  /** Blocking it or breaking its connection would strike the test too. */
  readonly isFragile: boolean;
}

export function pointKey({ process, phase, name, occurrence }: Point): string {
  return JSON.stringify([process, phase, name, occurrence]);
}
