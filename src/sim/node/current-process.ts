import { AsyncLocalStorage } from 'node:async_hooks';
import { ContextSwitches } from './context-switches.js';
import { oncePerThread } from './host-realm.js';

/** What any code may ask of the process that it runs in. */
export interface CurrentProcess {
  passPoint(name: string): Promise<void>;
}

// It stays on once it has been used, since a dead app's code may wake at any later time.
const storage = oncePerThread('current-process', () => new AsyncLocalStorage<CurrentProcess | undefined>());

export const contextSwitches = oncePerThread('context-switches', () => new ContextSwitches(currentProcess));

export function currentProcess(): CurrentProcess | undefined {
  return storage.getStore();
}

/** Runs `task`, and all that it starts, as that process's code. */
export function runAs<T>(process: CurrentProcess, task: () => T): T {
  return contextSwitches.within(process, () => storage.run(process, task));
}

/** Runs `task` as no process's code. The cluster's own timers and sockets are made this way. */
export function outsideProcesses<T>(task: () => T): T {
  return storage.getStore() ? storage.run(undefined, task) : task();
}

/**
 * From Node 24 on, the context of a tick that throws stays in force, and callbacks without one would run as that process.
 * Before, a context is kept on each resource under `kResourceStore`, and must stay there.
 */
export function leaveContextAfterThrow(): void {
  if (!('kResourceStore' in storage)) storage.enterWith(undefined);
}
