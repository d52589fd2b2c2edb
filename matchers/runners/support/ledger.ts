import { type Evidence, showsOutput } from '../../../src/api/evidence/evidence.js';
import { saveTimeline } from '../../../src/api/evidence/timeline-file.js';

export interface TestFailure {
  /** The names of its file, its suites and itself. */
  readonly title: string;
  readonly messages: readonly string[];
}

interface Entry {
  readonly signal: AbortSignal | undefined;
  readonly evidence: Evidence[];
  /** What it shares with other tests, or what turned up while those were running too. */
  readonly doubtful: Evidence[];
}

/** Keeps track of which clusters and failed explorations belong to which running test. */
export class Ledger<Test> {
  private readonly running = new Map<Test, Entry>();
  /** Those that were started outside any test, as in `beforeAll`. */
  private sharedClusters: Evidence[] = [];

  get tests(): Test[] {
    return [...this.running.keys()];
  }

  begin(test: Test, signal?: AbortSignal): void {
    if (!this.running.has(test)) this.running.set(test, { signal, evidence: [], doubtful: [...this.stillShared()] });
  }

  /** False if no test is running. */
  collect(evidence: Evidence, owner?: Test): boolean {
    const all = [...this.running.values()];
    if (all.length === 0) return this.share(evidence);
    const own =
      (owner === undefined ? undefined : this.running.get(owner)) ??
      all.find(({ signal }) => all.length === 1 || (signal !== undefined && signal === evidence.signal));
    if (own) own.evidence.push(evidence);
    else for (const { doubtful } of all) doubtful.push(evidence);
    return true;
  }

  /** Takes what turned up outside any test. */
  share(evidence: Evidence): false {
    if (evidence.isRunning) this.stillShared().push(evidence);
    return false;
  }

  /** Saves the timelines of a test that failed, and gives what its error should say besides. */
  end(test: Test, failure: TestFailure | undefined): string | undefined {
    const entry = this.running.get(test);
    this.running.delete(test);
    if (!entry) return undefined;
    const activities = entry.evidence.map((one) => one.cutShort?.());
    if (!failure) return undefined;
    const [own = [], doubtful = []] = [entry.evidence, entry.doubtful].map((all) =>
      all.filter((one) => !one.isWithdrawn),
    );
    const mayBeOwn = ({ message }: Evidence) =>
      message === undefined ? own.length === 0 : failure.messages.some((one) => one.includes(message));
    const evidence = [...own, ...doubtful.filter(mayBeOwn)];
    const isShown = [...failure.messages, ...activities].some(showsOutput);
    const outputs = isShown ? [] : evidence.map((one) => one.output?.());
    const saved = evidence.map(({ html }) => saveTimeline(failure.title, html));
    return [...activities, ...outputs, saved.filter(Boolean).join('\n')].filter(Boolean).join('\n\n') || undefined;
  }

  private stillShared(): Evidence[] {
    this.sharedClusters = this.sharedClusters.filter((cluster) => cluster.isRunning?.());
    return this.sharedClusters;
  }
}
