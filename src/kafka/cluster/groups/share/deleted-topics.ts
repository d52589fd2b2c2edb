import type { TopicView } from '../../coordinator-host.js';
import { attempt } from '../group-error.js';
import type { Shard } from '../shard.js';
import { publishTopics } from './publish.js';
import { ShareGroup } from './share-group.js';

export function forgetDeletedTopics(shard: Shard, deleted: readonly TopicView[]): void {
  for (const group of shard.groups.values()) {
    if (!(group instanceof ShareGroup) || !deleted.some(({ id }) => group.topics.has(id))) continue;
    const draft = group.copy();
    for (const { id } of deleted) draft.topics.delete(id);
    attempt(() => publishTopics(shard, draft));
  }
}
