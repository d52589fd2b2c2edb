import { inspect } from 'node:util';
import { isPromiseLike } from '../sim/waits/checker.js';
import type { ClusterWaits } from '../sim/waits/cluster-waits.js';
import type { WaitOptions } from '../sim/waits/wait-options.js';
import { checkKeys, invalid, WAIT_OPTION_KEYS } from './handles/arguments.js';
import type { Kafka } from './kafka.js';

/** `kafka.wait`, `kafka.until` and `kafka.waitFor`. `onWait` hears that the test lets time pass. */
export function testWaits(waits: ClusterWaits, onWait: () => void): Pick<Kafka, 'wait' | 'until' | 'waitFor'> {
  function begin(options: WaitOptions): void {
    checkKeys('options', options, WAIT_OPTION_KEYS);
    onWait();
  }

  /** Values travel boxed, since to a condition `false` means "not yet". */
  async function poll<T>(
    check: () => T | Promise<T>,
    options: WaitOptions,
    accepts: (value: T) => boolean,
    describe: () => string,
  ): Promise<T> {
    if (typeof check !== 'function') throw invalid('check', 'a function. For a promise, use wait()', check);
    begin(options);
    const box = (value: T) => accepts(value) && { value };
    const condition = {
      get description() {
        return describe();
      },
      check() {
        const answer = check();
        return isPromiseLike(answer) ? Promise.resolve(answer).then(box) : box(answer);
      },
    };
    return ((await waits.until(condition, options)) as { value: T }).value;
  }

  return {
    async wait(promise, options = {}) {
      if (!isPromiseLike(promise)) throw invalid('promise', 'a promise. For a function, use until()', promise);
      begin(options);
      return waits.wait(promise, 'the promise given to wait()', options, false);
    },
    until(check, options = {}) {
      let remark = '';
      const isTruthy = (value: unknown) => {
        const hint = value === undefined ? '. For assertions, use waitFor()' : '';
        if (!value) remark = `. It last returned ${inspect(value)}${hint}`;
        return Boolean(value);
      };
      return poll(check, options, isTruthy, () => `the check given to until() to pass${remark}`) as Promise<never>;
    },
    waitFor: (assertion, options = {}) =>
      poll(
        assertion,
        options,
        () => true,
        () => 'the assertion given to waitFor() to pass',
      ),
  };
}
