import type { Conclusion } from '../../explore/exploration.js';
import { explain } from '../../explore/findings/exploration-error.js';
import type { EffectsReport, Finding } from '../../explore/types.js';

/** What `--json` writes. Within a version, fields may be added, and none may go or change its meaning. */
export interface Result {
  readonly version: 1;
  /** With `error` the app was not explored, or not enough. */
  readonly status: 'passed' | 'failed' | 'error';
  readonly error: string | null;
  readonly runs: number;
  readonly seconds: number;
  readonly exhaustive: boolean;
  readonly caveats: readonly string[];
  readonly effects: EffectsReport;
  readonly findings: readonly {
    readonly id: string;
    readonly summary: string;
    readonly appError: string | null;
    readonly remedy: string | null;
    readonly link: string | null;
    readonly allowedBy: NonNullable<Finding['allowedBy']>;
    readonly isAccepted: boolean;
    readonly failures: readonly { readonly faults: string[]; readonly message: string; readonly replay: string }[];
  }[];
}

export function mistakeResult(error: unknown, seconds: number): Result {
  const nothing = {
    runs: 0,
    seconds,
    exhaustive: false,
    caveats: [],
    effects: { compared: [], varying: [], reads: [] },
    findings: [],
  };
  return { version: 1, status: 'error', error: String(Object(error).message ?? error), ...nothing };
}

export function resultOf({ report, hasPassed, remarks }: Conclusion, seconds: number): Result {
  const { runs, exhaustive, caveats, failures, effects = { compared: [], varying: [], reads: [] } } = report;
  const [unprovoked] = failures;
  // Beside other failures, one that came before its fault is a finding like them.
  if (unprovoked && failures.every(({ faults }) => faults.length === 0)) {
    // By name, since it comes from a worker.
    const isOfFlags = Object(unprovoked.error).name === 'UsageError';
    const problem = isOfFlags
      ? unprovoked.error
      : `The app fails with no fault at all.\n\n${explain(unprovoked.error)}`;
    return { ...mistakeResult(problem, seconds), runs };
  }
  const findings = report.findings.map(
    ({ id, summary, appError = null, remedy = null, link = null, allowedBy = {}, isAccepted, failures: own }) => ({
      ...{ id, summary, appError, remedy, link, allowedBy, isAccepted },
      failures: own.map(({ faults, error, replay }) => ({ faults, message: explain(error), replay })),
    }),
  );
  const status = hasPassed ? 'passed' : failures.length > 0 ? 'failed' : 'error';
  const error = status === 'error' ? String(remarks[0]) : null;
  return { version: 1, status, error, runs, seconds, exhaustive, caveats, effects, findings };
}
