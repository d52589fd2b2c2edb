import { createHash } from 'node:crypto';
import { printable } from '../../history/words.js';
import { describeFault } from '../faults/describe.js';
import { matches } from '../options.js';
import type { Step } from '../points/step.js';
import type { Run, RunFailure } from '../run.js';
import type { Failure, Finding } from '../types.js';
import { diagnose } from './diagnose.js';
import { firstNewError } from './logged-errors.js';
import { manualLink } from './manual-link.js';
import { REMEDIES } from './patterns.js';
import { twinOf } from './twins.js';

const IN_LIBRARY = 'The stall is in the client library, but the app can guard against it.';

/** Groups the failures of one exploration by their cause. */
export class Findings {
  readonly all: Finding[] = [];
  /** The run behind each failure. */
  readonly runs = new Map<Failure, Run>();
  private readonly used = new Set<string | RegExp>();

  constructor(
    private readonly accept: readonly (string | RegExp)[],
    private readonly tokenOf: (run: Run) => string,
  ) {}

  /** The entries of `accept` that have matched nothing. */
  get unmatched(): (string | RegExp)[] {
    return this.accept.filter((entry) => !this.used.has(entry));
  }

  /** True unless its finding is accepted. */
  add(run: Run, undisturbed: Run | undefined): boolean {
    const { evidence } = run;
    const runFailure = run.failure as RunFailure;
    const { symptom, pattern, cause, isInLibrary } = diagnose(run, runFailure, undisturbed);
    const id = `${cause[0]}-${createHash('sha256').update(JSON.stringify(cause)).digest('hex').slice(0, 6)}`;
    const finding = this.all.find((known) => known.id === id) ?? this.open(id);
    if (finding.failures.length === 0) {
      const nameOf = namer(undisturbed);
      const faults = evidence.struck.map(({ fault, point }) => describeFault(fault, point, nameOf));
      finding.summary = `${symptom} ${faults.length > 0 ? `if ${faults.join(', and then ')}` : 'with no fault at all'}.`;
      // The write that is lost there was acknowledged, so the app had nothing to say of it.
      const errors = pattern === 'unreplicated' ? [] : evidence.appErrors;
      const appError = firstNewError(errors, undisturbed?.evidence.appErrors ?? []);
      finding.appError = appError && printable(appError);
      finding.remedy = pattern && [...(isInLibrary ? [IN_LIBRARY] : []), REMEDIES[pattern]].join(' ');
      if (pattern) finding.link = manualLink(pattern);
      if (runFailure.mismatch?.allowedBy) finding.allowedBy = runFailure.mismatch.allowedBy;
      // A scenario that fails by itself has had nothing explored.
      const entries = faults.length > 0 ? this.accept.filter((one) => one === id || matches(finding.summary, one)) : [];
      for (const entry of entries) this.used.add(entry);
      finding.isAccepted = entries.length > 0;
    }
    if (!finding.failures.some((failure) => this.runs.get(failure) === run)) {
      const faults = evidence.struck.map(({ fault, point }) => describeFault(fault, point));
      const failure = { replay: this.tokenOf(run), faults, error: runFailure.error, timeline: runFailure.timeline };
      finding.failures.push(failure);
      this.runs.set(failure, run);
    }
    return !finding.isAccepted;
  }

  private open(id: string): Finding {
    const finding = { id, summary: '', appError: undefined, remedy: undefined, isAccepted: false, failures: [] };
    this.all.push(finding);
    return finding;
  }
}

function namer(undisturbed: Run | undefined): (step: Step) => string {
  return (step) => {
    const details = [step.records, step.place ?? twinOf(step, undisturbed)?.place].filter(Boolean);
    return details.length > 0 ? `${step.label} (${details.join(', ')})` : step.label;
  };
}
