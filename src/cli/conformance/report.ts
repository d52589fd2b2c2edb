export const REPORT_FILES = { json: 'report.json', markdown: 'report.md' };
export const OUTCOMES = { passed: 'passed', failed: 'failed', notApplicable: 'not applicable', notRun: 'not run' };

export type Outcome = keyof typeof OUTCOMES;
export type Totals = Record<Outcome, number>;

export interface SpecResult {
  readonly file: string;
  readonly name: string;
  readonly outcome: Outcome;
  /** The failure, or why it does not apply. */
  readonly detail?: string;
  /** Only a spec that ran twice has these two. */
  readonly firstFailure?: string;
  readonly whyTriedTwice?: string;
}

/** What failed outside any spec, such as a file that did not load or a hook. */
export interface OutsideError {
  readonly file: string | null;
  readonly detail: string;
}

export interface Results {
  readonly specs: readonly SpecResult[];
  readonly errors: readonly OutsideError[];
}

export interface RunFacts {
  readonly kafkaDoubleVersion: string;
  readonly startedAt: string;
  readonly target: string;
  readonly brokerIds: readonly number[] | null;
}

/** The report as it is stored. Within a version, fields are only ever added. */
export interface Report extends RunFacts, Results {
  readonly format: 'kafka-double-conformance';
  readonly version: 1;
  readonly ok: boolean;
  readonly totals: Totals;
}

export function totalsOf(specs: readonly SpecResult[]): Totals {
  const totals = { passed: 0, failed: 0, notApplicable: 0, notRun: 0 };
  for (const { outcome } of specs) totals[outcome]++;
  return totals;
}

/** A skipped spec proves nothing, so it fails the run. */
export function createReport(run: RunFacts, { specs, errors }: Results): Report {
  const totals = totalsOf(specs);
  const ok = totals.passed > 0 && totals.failed + totals.notRun + errors.length === 0;
  return { format: 'kafka-double-conformance', version: 1, ...run, ok, totals, specs, errors };
}
