import type { Context } from '../../src/api/handles/context.js';
import type { Kafka } from '../../src/api/kafka.js';
import { clusterNamesOf } from '../../src/api/start-kafka.js';
import type { ClusterNames } from '../../src/api/views.js';
import { MatcherUsageError } from './claim.js';
import { describeValue, requireSubject } from './subject.js';

/** What is behind the `kafka` that a matcher was given. */
export function requireCluster(matcher: string, received: unknown): { names: ClusterNames; context: Context } {
  const names = clusterNamesOf(received);
  if (names === undefined) {
    throw new MatcherUsageError(
      `${matcher} is for a cluster, as in expect(kafka), but got ${describeValue(received)}.`,
    );
  }
  // All of a cluster's handles share one context, and making a handle changes nothing.
  return { names, context: requireSubject(matcher, (received as Kafka).group('any'), 'group').context };
}
