import type { Failure } from '../intercept/operation.js';
import type { FaultKind } from './types.js';

/** The pipeline's phases, and `at` for a `crashPoint` or an input record. */
export const PHASES = ['before', 'at', 'after', 'answered'] as const;
export type Phase = (typeof PHASES)[number];

/** The phases in which each fault is tried. In any other it cannot happen, or equals itself in a neighbouring phase. */
const PHASES_OF: Record<FaultKind, readonly Phase[]> = {
  crash: PHASES,
  stop: ['before', 'at', 'answered'],
  pause: ['before', 'at', 'after'],
  'lost-response': ['after'],
  error: ['before', 'after'],
  outage: ['before', 'after'],
  rebalance: ['before', 'at'],
  'broker-crash': ['before', 'after'],
  'broker-silence': ['before', 'after'],
  reorder: ['before', 'at', 'after'],
  duplicate: ['at'],
  poison: ['at'],
};

/** A process that has had a call's answer may be about to sleep, so a pause there equals no other. */
export function phasesOf(kind: FaultKind, isCall: boolean): readonly Phase[] {
  return kind === 'pause' && isCall ? PHASES : PHASES_OF[kind];
}

export type Variant = 'lagging' | 'late' | 'first' | 'last' | 'tombstone' | 'malformed';

/** `undefined` is among them where the kind also comes without. */
export const VARIANTS: Partial<Record<FaultKind, readonly (Variant | undefined)[]>> = {
  'broker-crash': [undefined, 'lagging'],
  reorder: ['late', 'first', 'last'],
  poison: ['tombstone', 'malformed'],
};

/** The process of a point at an input record. */
export const THE_TEST = 'test';

/** A place in a run, named so that it can be found again in another, also on real Kafka. */
export interface Point {
  readonly process: string;
  readonly phase: Phase;
  /** Of the API, the crash point or the input's topic, or a call's protocol and verb, such as "postgres.INSERT". */
  readonly name: string;
  /**
   * From 1, across restarts. An attempt that the broker refused does not count, as their number differs on real Kafka.
   * With `content`, only what carries that counts, and only since the last fault.
   */
  readonly occurrence: number;
  /** A mark of something that the operation carries. For a process with its own threads, where numbers alone shift. */
  readonly content?: string;
  /** Set where `process` names a consumer group, any member of which may get the record. */
  readonly isGroup?: true;
}

export interface PlannedFault extends Point {
  readonly kind: FaultKind;
  readonly error?: Failure['error'];
  readonly variant?: Variant;
}

/** The faults of one run, in the order in which they are injected. */
export type Schedule = readonly PlannedFault[];

export function pointKey({ process, phase, name, occurrence, content, isGroup }: Point): string {
  return JSON.stringify([process, phase, name, occurrence, content, isGroup]);
}
