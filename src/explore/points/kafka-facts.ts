import { writeParts } from '../../history/parts.js';
import { describeRecords } from '../../history/words.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import type { Operation } from '../../intercept/operation.js';
import type { Response } from '../../kafka/protocol/apis.js';
import { readBatches } from '../../kafka/protocol/records/record-batch.js';
import type { Variant } from '../schedule.js';

/** Kafka's default for `group.consumer.session.timeout.ms`, and for a client's own session. */
export const DEFAULT_SESSION_MS = 45_000;
/** The first request on each connection. */
export const GREETING = 'ApiVersions';
const ALL_REPLICAS = -1;

export interface Membership {
  readonly groupId: string;
  readonly sessionMs: number;
}

export function membershipFrom(operation: Operation): Membership | undefined {
  if (!(operation instanceof KafkaOperation)) return undefined;
  const { api, body } = operation.request;
  if (api === 'JoinGroup') return { groupId: body.groupId, sessionMs: body.sessionTimeoutMs };
  return api === 'ConsumerGroupHeartbeat' ? { groupId: body.groupId, sessionMs: DEFAULT_SESSION_MS } : undefined;
}

export function recordsOf(operation: Operation): string | undefined {
  if (!(operation instanceof KafkaOperation) || operation.request.api !== 'Produce') return undefined;
  const pieces = writeParts(operation.request, undefined, operation.topicNames).flatMap(({ batches }) => batches);
  // The broker has yet to say whether they are well formed.
  return describeRecords(pieces.filter((piece) => piece.length > 60));
}

/** The partitions of a Fetch's answer that have records. Nothing for any other answer. */
export function fetchedIn(answer: unknown) {
  const response = answer as Response | undefined;
  if (response?.api !== 'Fetch') return [];
  return response.body.responses.flatMap(({ topic, topicId, partitions }) =>
    partitions.flatMap((part) => {
      const batches = readBatches(part.records);
      return batches.length > 0 ? [{ key: `${topic || topicId}/${part.partitionIndex}`, part, batches }] : [];
    }),
  );
}

export function variantsOf(operation: Operation, answer: unknown): Variant[] {
  if (!(operation instanceof KafkaOperation)) return [];
  const { api, body } = operation.request;
  if (api === 'Produce') return body.acks === ALL_REPLICAS ? [] : ['lagging'];
  const [first, ...others] = fetchedIn(answer);
  if (others.length > 0) return ['first', 'last'];
  return first && first.batches.reduce((count, batch) => count + batch.recordCount, 0) > 1 ? ['first'] : [];
}
