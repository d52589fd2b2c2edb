import { connect } from 'node:net';
import { currentProcess } from '../node/current-process.js';

/**
 * A place in an app where faults may strike: `await crashPoint('charged')`. Where one crashes the process, the promise
 * never settles. Outside a process that `run` or `spawn` started, it does nothing.
 */
export function crashPoint(name: string): Promise<void> {
  const { KAFKA_DOUBLE_ROUTER: router } = process.env;
  return currentProcess()?.passPoint(name) ?? (router ? askRouter(router, name) : Promise.resolve());
}

/** In a child. The harness closes the line once the point is passed. */
function askRouter(path: string, name: string): Promise<void> {
  return new Promise((resolve) => {
    const line = connect(path).on('error', () => {});
    line.on('close', () => resolve()).resume();
    line.write(`point 0 ${name}\n`);
  });
}
