import type { Admin } from '../admin.js';
import { accepted, UnavailableError } from '../errors.js';
import { findTopic } from '../topics/metadata.js';

export const OFFSETS_TOPIC = '__consumer_offsets';
const KEY_TYPES = { group: 0, transaction: 1 };

/** Asking for a coordinator creates its topic, which a read must not do. Until that exists, no group does. */
export async function mayHaveGroups(admin: Admin): Promise<boolean> {
  return admin.topicsSeen.has(OFFSETS_TOPIC) || (await findTopic(admin, OFFSETS_TOPIC)) !== undefined;
}

export async function coordinatorOf(admin: Admin, type: keyof typeof KEY_TYPES, key: string): Promise<number> {
  const { coordinators } = await admin.askAny('FindCoordinator', { keyType: KEY_TYPES[type], coordinatorKeys: [key] });
  const { nodeId } = accepted(coordinators[0], `find the coordinator of the ${type} "${key}"`);
  if (admin.isRunning(nodeId)) return nodeId;
  throw new UnavailableError(
    `The ${type} "${key}" is coordinated by broker ${nodeId}, which is down. ` +
      'Restart it, or wait for an election with kafka.until().',
  );
}

/** Kafka places a group by Java's hash code of its id. */
export function offsetsPartitionOf(groupId: string, partitionCount: number): number {
  let hash = 0;
  for (let at = 0; at < groupId.length; at++) hash = (Math.imul(hash, 31) + groupId.charCodeAt(at)) | 0;
  return (hash === -(2 ** 31) ? 0 : Math.abs(hash)) % partitionCount;
}
