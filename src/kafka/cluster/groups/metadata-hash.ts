import { Random } from '../../../base/random.js';
import type { TopicView } from '../coordinator-host.js';

/** Changes when one of the topics appears, grows or goes. */
export function metadataHashOf(topics: readonly TopicView[]): number {
  const fingerprint = [...new Set(topics.map(({ id, partitionCount }) => `${id}/${partitionCount}`))].sort().join();
  return fingerprint === '' ? 0 : new Random(fingerprint).int(2 ** 32);
}
