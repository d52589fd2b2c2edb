import { relative } from 'node:path';
import { beforeEach } from 'node:test';
import { addToError, collectEvidence } from '../../../src/api/evidence/evidence.js';
import { Ledger } from './ledger.js';

/** The part of a test's context that is used here. Node's types lack some of it. */
interface Context {
  readonly fullName: string;
  readonly signal: AbortSignal;
  /** It wraps what the test threw. */
  readonly error?: Error | null;
  diagnostic(message: string): void;
}

const isWithin = (inner: Context, outer: Context) => inner.fullName.startsWith(`${outer.fullName} > `);

/** Has each test that fails leave its timelines. */
export function followTests(): void {
  const ledger = new Ledger<Context>();
  const withFailedSubtest = new WeakSet<Context>();

  function finish(test: Context): void {
    const { error, fullName } = test;
    if (error) for (const outer of ledger.tests) if (isWithin(test, outer)) withFailedSubtest.add(outer);
    const title = `${relative('.', process.argv[1] ?? '')} ${fullName}`;
    const hasFailed = error || withFailedSubtest.has(test);
    const note = ledger.end(test, hasFailed ? { title, messages: [error?.message ?? ''] } : undefined);
    if (note && !addToError(error?.cause, note)) test.diagnostic(note);
  }

  beforeEach((context) => {
    const test = context as Context;
    ledger.begin(test, test.signal);
    // It aborts once the test's last hook has run, and before the test is reported.
    test.signal.addEventListener('abort', () => finish(test), { once: true });
  });
  collectEvidence((evidence) => {
    const { tests } = ledger;
    const innermost = tests.filter((test) => !tests.some((other) => isWithin(other, test)));
    return ledger.collect(evidence, innermost.length === 1 ? innermost[0] : undefined);
  });
}
