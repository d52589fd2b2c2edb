import { KafkaDoubleError } from '../base/errors.js';
import type { PendingMatcher } from './runtime.js';

/** Collects what must fail a test even though no assertion saw it. */
export class Verdict {
  private failure: { error: unknown } | undefined;
  private readonly pendingMatchers = new Set<PendingMatcher>();

  /** Keeps the first, since later ones tend to follow from it. */
  fail(error: unknown): void {
    this.failure ??= { error };
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  async trackMatcher<T>(matcher: PendingMatcher, run: () => Promise<T>): Promise<T> {
    this.pendingMatchers.add(matcher);
    try {
      return await run();
    } finally {
      this.pendingMatchers.delete(matcher);
    }
  }

  describePendingMatchers(): string[] {
    return [...this.pendingMatchers].map(({ description, explain }) =>
      [`The matcher ${description} is still running.`, explain()].filter(Boolean).join('\n'),
    );
  }

  /** One error for all that is wrong at the end, or none. */
  conclude(found: readonly unknown[], unusedRules: readonly string[]): { error: unknown } | undefined {
    const unawaited = [...this.pendingMatchers].map(
      ({ description }) =>
        `The matcher ${description} was still running when the cluster stopped. Put "await" before it.`,
    );
    const errors = [
      ...(this.failure ? [this.failure.error] : []),
      ...found,
      ...[...unawaited, ...unusedRules].map((message) => new KafkaDoubleError(message)),
    ];
    if (errors.length <= 1) return errors.length === 0 ? undefined : { error: errors[0] };
    const messages = errors.map((error) => (error instanceof Error ? error.message : String(error)));
    return { error: new AggregateError(errors, messages.join('\n\n')) };
  }
}
