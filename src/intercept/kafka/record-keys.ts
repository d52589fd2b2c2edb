import { readParts, writeParts } from '../../history/parts.js';
import type { Response } from '../../kafka/protocol/apis.js';
import { MalformedError } from '../../kafka/protocol/error-codes.js';
import { readBatches } from '../../kafka/protocol/records/record-batch.js';
import type { KafkaOperation } from './operation.js';
import type { Scope } from './parts/parts.js';

/** The keys of the records that a Produce, or the answer to a Fetch, carries within a scope. */
export function recordKeys(
  { request, topicNames }: KafkaOperation,
  response: Response | undefined,
  scope: Scope,
): Buffer[] {
  const parts =
    request.api === 'Produce' ? writeParts(request, undefined, topicNames) : readParts(response, topicNames);
  const inScope = parts.filter(
    ({ topic, partition }) => (scope.topic ?? topic) === topic && (scope.partition ?? partition) === partition,
  );
  try {
    const batches = inScope.flatMap((part) => readBatches(part.batches));
    return batches.flatMap((batch) => batch.records()).flatMap(({ key }) => (key ? [key] : []));
  } catch (error) {
    // It is for the broker to refuse them.
    if (error instanceof MalformedError) return [];
    throw error;
  }
}
