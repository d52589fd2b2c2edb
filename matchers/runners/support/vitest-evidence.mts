import { beforeEach, onTestFinished, type TestContext } from 'vitest';
import { addToError, collectEvidence } from '../../../src/api/evidence/evidence.js';
import { Ledger } from './ledger.js';

type Task = TestContext['task'];

const ledger = new Ledger<object>();

function titleOf(task: Task): string {
  const names = [task.name];
  for (let suite = task.suite; suite; suite = suite.suite) names.unshift(suite.name);
  return [task.file.projectName, task.file.name, ...names].filter(Boolean).join(' ');
}

function finish(test: object, task: Task): void {
  const errors = task.result?.state === 'fail' && !task.fails ? (task.result.errors ?? []) : [];
  const failure =
    errors.length > 0 ? { title: titleOf(task), messages: errors.map(({ message }) => message) } : undefined;
  const note = ledger.end(test, failure);
  if (note) addToError(errors.at(-1), note);
}

/** To be called before the test registers anything else for its end, since Vitest runs those in reverse. */
export function follow({
  task,
  signal,
  onTestFinished,
}: Pick<TestContext, 'task' | 'signal' | 'onTestFinished'>): void {
  if (ledger.tests.includes(task)) return;
  ledger.begin(task, signal);
  onTestFinished(() => finish(task, task));
}

/** Has each test that fails leave its timelines. */
export function followTests(): void {
  whereAllowed(() => beforeEach(({ task, signal, onTestFinished }) => follow({ task, signal, onTestFinished })));
  collectEvidence((evidence) => {
    // Without isolation this module is loaded once, so only the first file has the hook.
    if (ledger.tests.length === 0) {
      whereAllowed(() => {
        onTestFinished(({ task }) => finish(evidence, task));
        ledger.begin(evidence);
      });
    }
    return ledger.collect(evidence);
  });
}

/** Vitest has no way to ask whether it is collecting a file, or running a test. Its hooks throw where it is not. */
function whereAllowed(register: () => void): void {
  try {
    register();
  } catch {}
}
