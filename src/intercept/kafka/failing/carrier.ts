import type { ApiName } from '../../../kafka/protocol/apis.js';
import type { ErrorName } from '../../../kafka/protocol/error-codes.js';
import { type Layout, type Level, layoutOf } from '../parts/layout.js';
import type { Scope } from '../parts/parts.js';

/** The lists that lead to an error's field. It is empty where the response as a whole carries the error. */
export type Carrier = readonly Level[];

/** Errors that Kafka gives to a topic or a partition, even where the response has a field further out. */
const TOPIC_ERRORS: ReadonlySet<ErrorName> = new Set<ErrorName>([
  'ELECTION_NOT_NEEDED',
  'ELIGIBLE_LEADERS_NOT_AVAILABLE',
  'FENCED_LEADER_EPOCH',
  'GROUP_SUBSCRIBED_TO_TOPIC',
  'INVALID_RECORD_STATE',
  'INVALID_REPLICA_ASSIGNMENT',
  'KAFKA_STORAGE_ERROR',
  'LEADER_NOT_AVAILABLE',
  'NO_REASSIGNMENT_IN_PROGRESS',
  'NOT_LEADER_OR_FOLLOWER',
  'PREFERRED_LEADER_NOT_AVAILABLE',
  'TOPIC_AUTHORIZATION_FAILED',
  'UNKNOWN_LEADER_EPOCH',
  'UNKNOWN_TOPIC_ID',
  'UNKNOWN_TOPIC_OR_PARTITION',
  'UNSTABLE_OFFSET_COMMIT',
]);

/** These APIs keep their outermost field for a few errors, and give all others to topics or partitions. */
const WHOLE_REQUEST_ERRORS: Partial<Record<ApiName, readonly ErrorName[]>> = {
  Fetch: ['FETCH_SESSION_ID_NOT_FOUND', 'INVALID_FETCH_SESSION_EPOCH', 'FETCH_SESSION_TOPIC_ID_ERROR'],
  Metadata: ['REBOOTSTRAP_REQUIRED'],
};

/** Where this version's response takes the error, if anywhere. */
export function carrierOf(api: ApiName, version: number, error: ErrorName, scope: Scope): Carrier | undefined {
  const all = carriersIn(layoutOf(api, 'response', version), []);
  const wholeErrors = WHOLE_REQUEST_ERRORS[api];
  if (wholeErrors?.includes(error)) return all.find((carrier) => carrier.length === 0);

  const asked = kindsIn(layoutOf(api, 'request', version));
  const answerable = all.filter((carrier) => carrier.every(({ kind }) => asked.has(kind)));
  const within = (kind: Level['kind']) => answerable.find((carrier) => carrier.some((level) => level.kind === kind));
  const isForTopic = scope.topic !== undefined || TOPIC_ERRORS.has(error) || wholeErrors !== undefined;
  return (
    (scope.partition !== undefined && within('partition')) ||
    (isForTopic && within('topic')) ||
    (scope.transactionalId !== undefined && within('transactionalId')) ||
    answerable[0]
  );
}

/** Outermost first. */
function carriersIn(layout: Layout, path: Carrier): Carrier[] {
  const inner = layout.levels.flatMap((level) => carriersIn(level, [...path, level]));
  return layout.errorField === undefined ? inner : [path, ...inner];
}

function kindsIn(layout: Layout): Set<Level['kind']> {
  return new Set(layout.levels.flatMap((level) => [level.kind, ...kindsIn(level)]));
}
