import type {} from 'expect';
import { KafkaDoubleError } from '../../src/base/errors.js';
import { type KafkaMatchers, matchers } from '../index.js';
import { followTests, type JestGlobals } from './support/jest-evidence.js';

// The types of Jest's global `expect`.
declare global {
  namespace jest {
    interface Matchers<R> extends KafkaMatchers {}
  }
}

// The types of the `expect` in '@jest/globals'.
declare module 'expect' {
  interface Matchers<R extends void | Promise<void>> extends KafkaMatchers {}
}

const { expect } = globalThis as { expect?: { extend(added: typeof matchers): void } };
if (!expect) {
  throw new KafkaDoubleError(
    "kafka-double/jest found no global expect. List it in Jest's setupFilesAfterEnv, " +
      "or call expect.extend with the matchers of 'kafka-double/matchers'.",
  );
}
expect.extend(matchers);
if ('beforeEach' in globalThis) followTests(globalThis as unknown as JestGlobals);
