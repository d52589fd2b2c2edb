import { KafkaDoubleError } from '../../../src/base/errors.js';
import { type KafkaMatchers, matchers } from '../../index.js';
import type { MatcherResult } from '../../types.js';
import { plainContext } from './plain-context.js';

export interface Expectation extends KafkaMatchers {
  readonly not: KafkaMatchers;
}

class MatcherError extends KafkaDoubleError {
  override name = 'MatcherError';
}

function matchersOn(subject: unknown, isNot: boolean): KafkaMatchers {
  const entries = Object.entries(matchers).map(([name, matcher]) => {
    const assertion = async (...args: unknown[]) => {
      // Taken now, while the test's own line is on the stack.
      const site = { stack: '' };
      Error.captureStackTrace(site, assertion);
      const result: MatcherResult = await Reflect.apply(matcher, plainContext(isNot), [subject, ...args]);
      if (result.pass !== isNot) return;
      const error = new MatcherError(result.message());
      error.stack = site.stack.replace(/^.*/, () => String(error));
      throw error;
    };
    return [name, assertion];
  });
  return Object.fromEntries(entries);
}

/** Has kafka-double's matchers, and no others: for those there is `node:assert`. */
export function expect(subject: unknown): Expectation {
  return { ...matchersOn(subject, false), not: matchersOn(subject, true) };
}
