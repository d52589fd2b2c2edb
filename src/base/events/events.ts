import type { CallEvent } from './call-events.js';
import type { ClusterEvent } from './cluster-events.js';
import type { CoordinatorEvent } from './coordinator-events.js';
import type { RegistryEvent } from './registry-events.js';
import type { WireEvent } from './wire-events.js';

export interface ProcessEvent {
  readonly type: 'process';
  readonly process: string;
  readonly change: 'started' | 'crashed' | 'stopping' | 'paused' | 'resumed' | 'threw' | 'exited';
  readonly reason?: string;
}

/** A process passed a `crashPoint`. */
export interface PointEvent {
  readonly type: 'point';
  readonly process: string;
  readonly name: string;
}

export interface FaultEvent {
  readonly type: 'fault';
  /** The rule as it was written, such as `onResponse('Produce').crash()`. */
  readonly rule: string;
  readonly process?: string;
}

/** Something that the test did to a broker or to the controller. */
export interface MachineEvent {
  readonly type: 'machine';
  readonly machine: number | 'controller';
  readonly change: 'stopped' | 'crashed' | 'restarted' | 'isolated' | 'stalled' | 'healed';
}

/** Comes first in a history that has lost its start to `historyLimit`. */
export interface DroppedEvent {
  readonly type: 'dropped';
  readonly count: number;
}

/** What only the inside of a cluster can tell. Real targets have none of these. */
export type ModelEvent = ClusterEvent | CoordinatorEvent;

export type Happening =
  ModelEvent | WireEvent | ProcessEvent | PointEvent | FaultEvent | MachineEvent | RegistryEvent | CallEvent;

/** `time` is the cluster's, in milliseconds since the epoch. */
export type Event = (Happening | DroppedEvent) & { readonly time: number };
