import { relative } from 'node:path';
import { addToError, collectEvidence } from '../../../src/api/evidence/evidence.js';
import { Ledger } from './ledger.js';

export interface JestGlobals {
  expect: { getState(): { testPath?: string; currentConcurrentTestName?(): string | undefined } };
  beforeEach(hook: () => void): void;
  afterEach(hook: () => void): void;
  afterAll(hook: () => void): void;
}

/** A test or a describe block, as jest-circus keeps it. */
interface Node {
  readonly name: string;
  readonly parent?: Node;
  readonly children?: Node[];
  readonly concurrent?: boolean;
  /** Each is what was thrown, or a pair of that and an error made where the test was declared. */
  readonly errors?: unknown[];
}

interface CircusState {
  readonly rootDescribeBlock: Node;
  readonly currentlyRunningTest?: Node | null;
}

/** Jest tells a test file nothing of how a test ended, but its runner keeps that on the global object. */
function circusState(): CircusState | undefined {
  const key = Object.getOwnPropertySymbols(globalThis).find(({ description }) => description === 'JEST_STATE_SYMBOL');
  return key && Reflect.get(globalThis, key);
}

const nameOf = ({ name, parent }: Node): string => (parent?.parent ? `${nameOf(parent)} ${name}` : name);
const testsIn = (node: Node): Node[] => node.children?.flatMap(testsIn) ?? [node];

/** Has each test that fails leave its timelines. */
export function followTests({ expect, beforeEach, afterEach, afterAll }: JestGlobals): void {
  const ledger = new Ledger<Node>();
  const finish = (test: Node) => {
    const { errors = [] } = test;
    const thrown = errors.map((error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error));
    const title = `${relative('.', expect.getState().testPath ?? '')} ${nameOf(test)}`;
    const messages = thrown.map((error) => String(error?.message ?? error));
    const note = ledger.end(test, errors.length > 0 ? { title, messages } : undefined);
    // Jest prints an error of node:assert from its fields, and a timeout is a bare string.
    if (note && (thrown.at(-1)?.code === 'ERR_ASSERTION' || !addToError(thrown.at(-1), note))) {
      errors.push({ message: note, stack: note });
    }
  };
  const finishSequential = () => ledger.tests.filter(({ concurrent }) => !concurrent).forEach(finish);

  // Jest reports at the end of the file, so a test can be finished late: after the file's own afterEach has run.
  beforeEach(() => {
    finishSequential();
    const test = circusState()?.currentlyRunningTest;
    if (test && !test.concurrent) ledger.begin(test);
  });
  // A cluster that timed out must not wait for the next test, which may be far off.
  afterEach(() => {
    const test = circusState()?.currentlyRunningTest;
    if (test?.errors?.length && !test.concurrent) finish(test);
  });
  afterAll(() => ledger.tests.forEach(finish));

  collectEvidence((evidence) => {
    const state = circusState();
    const name = expect.getState().currentConcurrentTestName?.();
    const isNamed = (test: Node) => test.concurrent && nameOf(test) === name;
    const concurrent = state && name !== undefined ? testsIn(state.rootDescribeBlock).find(isNamed) : undefined;
    const test = concurrent ?? state?.currentlyRunningTest;
    if (!test) return ledger.share(evidence);
    ledger.begin(test);
    return ledger.collect(evidence, test);
  });
}
