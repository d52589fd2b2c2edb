import type { Entry } from '../entries.js';

/** `state` is the cluster's own doing, and `warning` is something that history itself noticed. */
export type Tone = 'plain' | 'state' | 'error' | 'rebalance' | 'fault' | 'warning';

export interface Actor {
  readonly kind: 'test' | 'client' | 'broker' | 'server' | 'cluster';
  readonly name: string;
}

/** An operation that took this long says so. */
export const SLOW_MS = 500;
export const TEST: Actor = { kind: 'test', name: 'test' };
export const CLUSTER: Actor = { kind: 'cluster', name: 'cluster' };
export const clientActor = (name: string): Actor => ({ kind: 'client', name });
export const serverActor = (name: string): Actor => ({ kind: 'server', name });
export const brokerActor = (id: number): Actor => ({ kind: 'broker', name: `broker ${id}` });

export interface Line {
  readonly actor: Actor;
  readonly tone: Tone;
  readonly text: string;
}

/** One line of a timeline. */
export interface Row extends Line {
  /** Since the cluster started. */
  readonly timeMs: number;
  /** The broker that a client spoke to. */
  readonly broker?: number;
  /** The server, other than Kafka, that a process called. */
  readonly server?: string;
  readonly source?: Entry;
}

/** Something that is counted and not shown. */
export interface IdleRow {
  readonly timeMs: number;
  readonly actor: Actor;
  readonly idle: string;
}
