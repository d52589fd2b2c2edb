import { relative, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Results, SpecResult } from './report.js';

// As much of Vitest's reporter API as is used. It is the same from version 3.2 on.
interface Failure {
  readonly message?: string;
  readonly diff?: string;
}
interface Suite {
  errors(): readonly Failure[];
}
export interface Test {
  readonly fullName: string;
  meta(): object;
  result(): { readonly state: string; readonly errors?: readonly Failure[] | undefined };
}
export interface Module extends Suite {
  readonly moduleId: string;
  readonly children: { allTests(): Iterable<Test>; allSuites(): Iterable<Suite> };
}

function messageOf({ message, diff }: Failure): string {
  return [message, diff && stripVTControlCharacters(diff)].filter(Boolean).join('\n\n');
}

export function verdictOn(test: Test): Pick<SpecResult, 'outcome' | 'detail'> {
  const { notApplicable } = test.meta() as { notApplicable?: string };
  const { state, errors = [] } = test.result();
  if (notApplicable) return { outcome: 'notApplicable', detail: notApplicable };
  if (state === 'passed') return { outcome: 'passed' };
  if (state === 'failed') return { outcome: 'failed', detail: errors.map(messageOf).join('\n\n') };
  return { outcome: 'notRun' };
}

/** Reads what Vitest has run in `root`. Specs that `namePattern` leaves out are no part of it. */
export function resultsReader(root: string, namePattern = '') {
  const pattern = new RegExp(namePattern);
  const isChosen = ({ name, outcome }: SpecResult) =>
    outcome !== 'notRun' || pattern.test(name) || pattern.test(name.replaceAll(' > ', ' '));
  const fileOf = ({ moduleId }: Module) =>
    relative(root, moduleId)
      .replaceAll(sep, '/')
      .replace(/\.spec\.mjs$/, '.spec.ts');
  const specsOf = (module: Module): SpecResult[] =>
    [...module.children.allTests()]
      .map((test) => ({ file: fileOf(module), name: test.fullName, ...verdictOn(test) }))
      .filter(isChosen);
  const errorsOf = (module: Module) =>
    [module, ...module.children.allSuites()]
      .flatMap((suite) => suite.errors())
      .map((error) => ({ file: fileOf(module), detail: messageOf(error) }));

  function resultsOf(modules: readonly Module[], unhandledErrors: readonly Failure[]): Results {
    const sorted = modules.toSorted((a, b) => (a.moduleId < b.moduleId ? -1 : 1));
    const unhandled = unhandledErrors.map((error) => ({ file: null, detail: messageOf(error) }));
    return { specs: sorted.flatMap(specsOf), errors: [...sorted.flatMap(errorsOf), ...unhandled] };
  }
  return { fileOf, specsOf, resultsOf };
}
