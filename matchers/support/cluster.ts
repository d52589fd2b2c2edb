import type { Context } from '../../src/api/handles/context.js';
import { testBedOf } from '../../src/api/start-kafka.js';
import type { TestBed } from '../../src/api/test-bed.js';
import { MatcherUsageError } from './claim.js';
import { describeValue, requireSubject } from './subject.js';

/** What is behind the `kafka` that a matcher was given. */
export function requireCluster(matcher: string, received: unknown): { bed: TestBed; context: Context } {
  const bed = testBedOf(received);
  if (bed === undefined) {
    throw new MatcherUsageError(
      `${matcher} is for a cluster, as in expect(kafka), but got ${describeValue(received)}.`,
    );
  }
  // All of a cluster's handles share one context, and making a handle changes nothing.
  return { bed, context: requireSubject(matcher, bed.handles.group('any'), 'group').context };
}
