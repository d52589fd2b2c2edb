import type { Shard } from '../shard.js';
import { requireEmpty } from './deletion.js';
import { beginInitializing, type Initialization, type TopicStart } from './initialization.js';
import { draftOrNew, publish } from './publish.js';

/** The group's part in setting its offsets. The rest is to `initialize` what this gives. */
export function beginAltering(shard: Shard, groupId: string, starts: readonly TopicStart[]): Initialization[] {
  const draft = requireEmpty(draftOrNew(shard, groupId));
  // Without a topic Kafka writes no record, and so makes no group.
  if (starts.length === 0) return [];
  const initializations = beginInitializing(shard.host, draft, starts);
  publish(shard, draft, 'its offsets were set');
  return initializations;
}
