import { AsyncResource } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import type { HoldKind, Release } from '../time/holds.js';
import type { Waiter } from './awaited.js';

/** What sockets, servers, children and real work need from the simulated process that they belong to. */
export interface ProcessScope extends Waiter {
  readonly name: string;
  readonly isAlive: boolean;
  /** Runs the process's code, unless it is dead, and not before it is resumed. */
  deliver(task: () => void): void;
  setKeepsAlive(resource: object, keepsAlive: boolean): void;
  hold(name: string, kind: HoldKind, isActive?: () => boolean): Release;
  /** It has had to do with something outside the cluster, which need not do the same again unless it `repeats`. */
  noteOutsideTraffic(repeats?: boolean): void;
}

/** The async context of the running code, for events that come later. */
export function captureContext(): AsyncResource {
  return new AsyncResource('KafkaDoubleEvents', { requireManualDestroy: true });
}

/** Keeps an emitter's events back while the process is paused, and drops them once it is dead. `observe` sees all. */
export function ownEvents(
  emitter: EventEmitter,
  process: ProcessScope,
  observe?: (event: unknown, args: unknown[]) => void,
): void {
  const context = captureContext();
  const { emit } = emitter;
  emitter.emit = (event, ...args) => {
    let wasHeard = true;
    context.runInAsyncScope(() => {
      observe?.(event, args);
      process.deliver(() => {
        wasHeard = Reflect.apply(emit, emitter, [event, ...args]);
      });
    });
    return wasHeard;
  };
}

/** Tells whenever `ref()` or `unref()` is called on it. */
export function watchRefs(resource: { ref(): unknown; unref(): unknown }, changed: (isRefed: boolean) => void): void {
  for (const method of ['ref', 'unref'] as const) {
    const original = resource[method];
    resource[method] = () => {
      changed(method === 'ref');
      return original.call(resource);
    };
  }
}

/** A field that Node keeps under a symbol of its own, such as a handle's `owner_symbol`. */
export function privateField(holder: object, name: string): unknown {
  const key = privateKey(holder, name);
  return key && Reflect.get(holder, key);
}

export function privateKey(holder: object, name: string): symbol | undefined {
  return Object.getOwnPropertySymbols(holder).find(({ description }) => description === name);
}
