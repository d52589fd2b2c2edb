import { type Data, decodeVersioned } from '../../../kafka/protocol/data.js';
import { MalformedError } from '../../../kafka/protocol/error-codes.js';

export function subscriptionIn(metadata: Buffer): string[] {
  return readFirstVersion('ConsumerProtocolSubscription', metadata)?.topics ?? [];
}

export function assignmentIn(assignment: Buffer): Record<string, number[]> {
  return byTopic(readFirstVersion('ConsumerProtocolAssignment', assignment)?.assignedPartitions ?? []);
}

/** In order, and without the topics of which nothing is assigned. */
export function byTopic(entries: readonly { topic: string; partitions: number[] }[]): Record<string, number[]> {
  const assigned = entries.filter(({ partitions }) => partitions.length > 0);
  return Object.fromEntries(assigned.map(({ topic, partitions }) => [topic, partitions.toSorted((a, b) => a - b)]));
}

/**
 * To a broker these bytes are opaque, so they may be anything. Version 0 has all that is needed here, and some clients
 * claim a later one without writing its fields.
 */
function readFirstVersion<N extends 'ConsumerProtocolSubscription' | 'ConsumerProtocolAssignment'>(
  name: N,
  bytes: Buffer,
): Data<N> | undefined {
  try {
    return decodeVersioned(name, Buffer.concat([Buffer.alloc(2), bytes.subarray(2)])).data;
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}
