import { checkKeys, WAIT_OPTION_KEYS } from '../../src/api/handles/arguments.js';
import type { Context } from '../../src/api/handles/context.js';
import { isTransient } from '../../src/api/handles/errors.js';
import { awaitQuiescence } from '../../src/api/handles/quiescence/quiescence.js';
import type { PassedClaim } from '../../src/api/late-writes.js';
import type { Mismatch } from '../../src/api/runtime.js';
import { InvalidOptionError, KafkaDoubleError, WaitTimeoutError } from '../../src/base/errors.js';
import type { WaitOptions } from '../../src/sim/waits/wait-options.js';
import type { MatcherContext, MatcherResult } from '../types.js';

export interface Judgement {
  readonly holds: boolean;
  /** Set where it does not hold, and no later event could make it. */
  readonly isFinal?: boolean;
  /** What was found, whether it holds or not. */
  explain(): string;
  mismatch?(): Omit<Mismatch, 'claim'>;
}

/** What a matcher asserts. `judge` throws where the claim means nothing yet, as of a topic that does not exist. */
export interface Claim {
  /** The matcher's name. */
  readonly matcher: string;
  readonly context: Context;
  /** With `predicate`, completes "Expected …": `topic "orders"` and `to have no duplicates`. */
  readonly subject: string;
  readonly predicate: string;
  /** Set where it calls the test's functions, whose answers may change without the cluster's knowing. */
  readonly readsOutside?: boolean;
  /** Set where it holds for an app that does nothing. */
  readonly claimsAbsence?: boolean;
  /** Set where it is about how far a consumer has come, which may be not at all. */
  readonly allowsBacklog?: boolean;
  /** What a later write could contradict it in. */
  readonly reach?: Pick<PassedClaim, 'topics' | 'sources' | 'isExact'>;
  judge(): Promise<Judgement>;
}

/** A use of a matcher that no waiting can put right. */
export class MatcherUsageError extends KafkaDoubleError {
  override name = 'MatcherUsageError';
}

/** Refuses options that are neither a wait's nor the matcher's own. */
export function checkOptions(options: unknown, ...ownKeys: string[]): void {
  checkKeys('options', options, [...ownKeys, ...WAIT_OPTION_KEYS]);
}

/** Waits until the claim holds and the apps are done, and judges again. Under `.not` it judges only then. */
export function assertClaim({ isNot }: MatcherContext, claim: Claim, options: WaitOptions): Promise<MatcherResult> {
  const { context, matcher, subject, predicate, claimsAbsence = false, allowsBacklog = false } = claim;
  const reach = claim.reach && { ...claim.reach, isExact: isNot || claim.reach.isExact };
  const { lateWrites, describePast } = context.runtime;
  const headline = `Expected ${subject} ${isNot ? 'not ' : ''}${predicate}.`;
  const result = ({ holds, explain, mismatch }: Judgement, remark: string, ending?: string): MatcherResult => {
    if (!holds && !isNot && mismatch) context.runtime.mismatch = { ...mismatch(), claim: headline };
    return { pass: holds, message: () => [headline + remark, explain(), ending ?? describePast()].join('\n\n') };
  };

  let latest: Judgement | undefined;
  const judge = async () => {
    latest = await claim.judge();
    return latest;
  };
  const pending = { description: `${isNot ? 'not.' : ''}${matcher} on ${subject}`, explain: () => latest?.explain() };

  const conclude = async (remark: string) => {
    await awaitQuiescence(context, options, {
      claimsAbsence: isNot || claimsAbsence,
      allowsBacklog,
      topics: reach?.topics ?? [],
      untilQuiet: isNot === true,
    });
    const judgement = await judgeNow(claim, options);
    const contradiction = async () => {
      const { holds, isFinal, explain } = await claim.judge();
      return (isNot ? holds : isFinal) ? explain() : undefined;
    };
    if (reach && judgement.holds === !isNot) {
      lateWrites.watch({ ...reach, description: pending.description, contradiction });
    }
    return result(judgement, remark);
  };

  return context.runtime.trackMatcher(pending, async () => {
    if (reach) lateWrites.testLooked(reach);
    if (isNot) {
      // A first look, so that retention cannot take the evidence while it settles. Errors come with the second.
      await claim.judge().catch(() => {});
      return conclude('');
    }
    const { judgement, timeout } = await awaitVerdict({ ...claim, judge }, options);
    if (!judgement.holds)
      return result(
        judgement,
        timeout ? '' : ' Nothing later could mend that, so it did not wait for the rest.',
        timeout?.message,
      );
    return conclude(' That held at first, but not after the system had run on.');
  });
}

async function awaitVerdict(claim: Claim, options: WaitOptions) {
  let last: { judgement: Judgement } | { error: unknown } | undefined;
  const check = async () => {
    try {
      const judgement = await claim.judge();
      last = { judgement };
      return judgement.holds || judgement.isFinal === true;
    } catch (error) {
      if (error instanceof MatcherUsageError || error instanceof InvalidOptionError) throw error;
      last = { error };
      return false;
    }
  };
  const condition = {
    description: claim.matcher,
    check,
    isFatal: () => true,
    readsClusterOnly: !claim.readsOutside,
    isSelfContained: true,
    isPatient: true,
  };
  let timeout: WaitTimeoutError | undefined;
  try {
    await claim.context.runtime.waits.until(condition, options);
  } catch (error) {
    if (!(error instanceof WaitTimeoutError)) throw error;
    timeout = error;
  }
  if (last && 'judgement' in last) return { judgement: last.judgement, timeout };
  if (!last) throw timeout;
  const reason = last.error instanceof Error ? last.error.message : String(last.error);
  throw new KafkaDoubleError(`${reason}\n\n${timeout?.message}`, { cause: last.error });
}

/** Waits only where the cluster cannot answer at this moment. */
async function judgeNow({ context, judge, matcher }: Claim, options: WaitOptions): Promise<Judgement> {
  const isFatal = (error: unknown) => !isTransient(error);
  return context.runtime.waits.until({ description: matcher, check: judge, isFatal, readsClusterOnly: true }, options);
}
