import { currentProcess } from '../node/current-process.js';

/**
 * A place in an app where faults may strike: `await crashPoint('charged')`. Where one crashes the process, the promise
 * never settles. Outside a process that `run` started, it does nothing.
 */
export function crashPoint(name: string): Promise<void> {
  return currentProcess()?.passPoint(name) ?? Promise.resolve();
}
