import { AsyncLocalStorage } from 'node:async_hooks';

/** What any code may ask of the process that it runs in. */
export interface CurrentProcess {
  passPoint(name: string): Promise<void>;
}

// An app that is loaded afresh gets its own copy of this module, and must still find the process that it runs in.
const STORAGE = Symbol.for('kafka-double.current-process');
const shared = globalThis as { [STORAGE]?: AsyncLocalStorage<CurrentProcess | undefined> };

let known: AsyncLocalStorage<CurrentProcess | undefined> | undefined;

/** It is asked for with every patched global, and the global object is slow to look in. */
function findStorage(): typeof known {
  known ??= shared[STORAGE];
  return known;
}

export function currentProcess(): CurrentProcess | undefined {
  return findStorage()?.getStore();
}

/** Runs `task`, and all that it starts, as that process's code. */
export function runAs<T>(process: CurrentProcess, task: () => T): T {
  if (!shared[STORAGE]) Object.defineProperty(shared, STORAGE, { value: new AsyncLocalStorage(), configurable: true });
  return (shared[STORAGE] as AsyncLocalStorage<CurrentProcess>).run(process, task);
}

/** Runs `task` as no process's code. The cluster's own timers and sockets are made this way. */
export function outsideProcesses<T>(task: () => T): T {
  const storage = findStorage();
  return storage?.getStore() ? storage.run(undefined, task) : task();
}

/** Tracking contexts slows every promise down, so it ends with the last process. */
export function stopTrackingProcesses(): void {
  shared[STORAGE]?.disable();
}
