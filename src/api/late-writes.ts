import { KafkaDoubleError } from '../base/errors.js';
import type { History } from '../history/history.js';
import type { Link } from '../history/traffic.js';
import type { Request } from '../kafka/protocol/apis.js';

/** A matcher that has passed, and that a later write could contradict. */
export interface PassedClaim {
  /** Such as `toHaveRecords on topic "invoices"`. */
  readonly description: string;
  /** Those that it says are complete, or free of duplicates. */
  readonly topics: readonly string[];
  /** Those that it takes for the input. */
  readonly sources: readonly string[];
  /** Set where any further record contradicts it, also one that the test means to cause. */
  readonly isExact: boolean;
  /** What is wrong with it now, if anything. */
  contradiction(): Promise<string | undefined>;
}

interface Watch {
  readonly claim: PassedClaim;
  /** Set once the test has done something that may rightly lead to more writes. */
  isPrompted: boolean;
  /** The same, for simulated processes alone, which write only when their time passes or they hear from outside. */
  areSimulatedPrompted: boolean;
  lateWriter?: string;
  contradiction?: string | undefined;
  judging?: Promise<void> | undefined;
  isStale?: boolean;
}

/**
 * Fails a test whose verdict came too early, as it can for a client in real time. More records are to be expected once
 * the test has prompted them. A duplicate is not, unless the test also looks at what it has caused.
 */
export class LateWrites {
  private watches: Watch[] = [];

  constructor(
    private readonly history: History,
    private readonly isConsumed: (topic: string) => boolean,
  ) {
    history.watch({ applied: (link, request) => this.watches.length > 0 && this.applied(link, request) });
    history.onRecord(({ type, ...happening }) => {
      const isEnd = 'change' in happening && (happening.change === 'exited' || happening.change === 'threw');
      if (type === 'machine' || (type === 'process' && !isEnd)) this.testActed();
    });
  }

  watch(claim: PassedClaim): void {
    if (claim.topics.length > 0) this.watches.push({ claim, isPrompted: false, areSimulatedPrompted: false });
  }

  /** The test has given its apps input, or has done something to them or to the cluster. */
  testActed(): void {
    for (const watch of this.watches) watch.isPrompted = true;
  }

  /** The test has let time pass, or a simulated process has heard from outside. */
  simulatedMayAct(): void {
    for (const watch of this.watches) watch.areSimulatedPrompted = true;
  }

  /** The test reads these topics, or asserts them anew. Only an exact claim leaves no duplicate unseen. */
  testLooked({ topics, isExact }: Pick<PassedClaim, 'topics' | 'isExact'>): void {
    this.watches = this.watches.filter(({ claim, isPrompted, areSimulatedPrompted }) => {
      const isReplaced = isExact || claim.isExact || isPrompted || areSimulatedPrompted;
      return !isReplaced || !claim.topics.some((topic) => topics.includes(topic));
    });
  }

  /** Absent where there is nothing to wait for. */
  get judging(): Promise<unknown> | undefined {
    const pending = this.watches.flatMap(({ judging }) => judging ?? []);
    return pending.length > 0 ? Promise.all(pending) : undefined;
  }

  errors(): Error[] {
    return this.watches.flatMap(({ claim, lateWriter, contradiction }) => {
      if (contradiction === undefined) return [];
      const headline = `${claim.description} passed, but ${lateWriter} wrote afterwards, and then it no longer held.`;
      const advice = 'If that write is meant, assert it with another matcher.';
      return new KafkaDoubleError(`${headline} ${advice}\n\n${contradiction}\n\nLast events:\n${this.history.tail()}`);
    });
  }

  private applied(link: Link, request: Request): void {
    if (request.api !== 'Produce' && request.api !== 'EndTxn') return;
    const written =
      request.api === 'Produce'
        ? request.body.topicData.map(({ name, topicId }) => name || String(this.history.topicName(topicId)))
        : undefined;
    for (const watch of this.watches) {
      const { topics, sources, isExact } = watch.claim;
      // A client outside any process may be the test's own, feeding its app.
      const isInput = (topic: string) =>
        sources.includes(topic) || (this.isConsumed(topic) && (isExact || !topics.includes(topic)));
      watch.isPrompted ||= link.process === undefined && written?.some(isInput) === true;
      const isPrompted = watch.isPrompted || (watch.areSimulatedPrompted && link.owner.presence === 'simulated');
      if ((isExact && isPrompted) || written?.every((topic) => !topics.includes(topic))) continue;
      watch.lateWriter = link.process ?? `the client "${link.clientId ?? ''}"`;
      watch.isStale = true;
      watch.judging ??= this.judge(watch);
    }
  }

  private async judge(watch: Watch): Promise<void> {
    // The write is still being answered.
    await Promise.resolve();
    while (watch.isStale && watch.contradiction === undefined) {
      watch.isStale = false;
      // A sink that the test has closed, or a broker that is down, contradicts nothing.
      watch.contradiction = await watch.claim.contradiction().catch(() => undefined);
    }
    watch.judging = undefined;
  }
}
