import type { Failure } from '../../intercept/operation.js';
import type { Point, Variant } from '../schedule.js';
import type { Carried } from './tally.js';

/** One operation of a process, as plain data. */
export interface Step {
  readonly process: string;
  readonly name: string;
  /** Among its process's operations of that name. */
  readonly occurrence: number;
  /** Such as "Produce to invoices". */
  readonly label: string;
  /** The same for steps that differ only in their values. */
  readonly shape: string;
  /** The app's frames, where they were traced. */
  readonly path: string | undefined;
  /** Such as "src/pay.ts:31". */
  readonly place: string | undefined;
  /** What a Produce or an input carries, such as "key=a". */
  readonly records: string | undefined;
  /** With its own threads, a process's handshakes are lookups too. */
  readonly type: 'kafka' | 'lookup' | 'call' | 'crash-point' | 'input';
  readonly writes: boolean;
  /** A poll, which has no phase `before`. */
  readonly isRoutine: boolean;
  /** Blocking it or breaking its connection would strike the test too. */
  readonly isFragile: boolean;
  readonly expectsAnswer: boolean;
  /** What a call came to, such as "0 rows". Set once it is applied. */
  outcome?: string | undefined;
}

/** A point as one run came by it. */
export interface SeenPoint extends Point {
  /** The same object in each of its phases. */
  readonly step: Step;
  /** What the process last finished. */
  readonly previous: Step | undefined;
  /** What else it has sent, and has not been applied. */
  readonly pending: readonly Step[];
  /** On the cluster's clock. Absent in real time, and for a process with its own threads. */
  readonly time: number | undefined;
  /** Set only for a process with its own threads. Empty at a lookup or a crash point. */
  readonly carried?: readonly Carried[] | undefined;
  /** What a healthy server may answer here. */
  readonly errors: readonly Failure['error'][];
  /** Those that only some operations allow. */
  readonly variants: readonly Variant[];
  /** The consumer group that its process is in. */
  readonly group: string | undefined;
  readonly hasCommitted: boolean;
  readonly mayHandleSigterm: boolean;
  readonly canPause: boolean;
}

export function isCommit({ name }: Step): boolean {
  return name === 'OffsetCommit' || name === 'TxnOffsetCommit';
}

/** Whether it leaves something behind that the app is there to make. */
export function isEffect({ type, name, writes }: Step): boolean {
  return type === 'call' ? writes || name === 'spy.call' : name === 'Produce';
}
