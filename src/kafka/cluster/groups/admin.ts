import type { RequestBody, ResponseBody } from '../../protocol/apis.js';
import { Errors } from '../../protocol/error-codes.js';
import type { Group } from './group.js';
import { GroupError } from './group-error.js';
import { offsetTombstone } from './offsets/records.js';
import type { ShardState } from './replay.js';
import type { Shard } from './shard.js';

export function requireGroup({ groups }: ShardState, groupId: string): Group {
  const group = groups.get(groupId);
  if (!group) throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${groupId} not found.`);
  return group;
}

export function listGroups(shard: Shard, request: RequestBody<'ListGroups'>): ResponseBody<'ListGroups'>['groups'] {
  const states = new Set(request.statesFilter.map((state) => state.toLowerCase().trim()));
  const types = new Set(request.typesFilter.map((type) => type.toLowerCase()));
  return [...shard.groups.values()]
    .filter(({ state }) => states.size === 0 || states.has(state === 'NotReady' ? 'not_ready' : state.toLowerCase()))
    .filter(({ type }) => types.size === 0 || types.has(type))
    .map(({ id, protocolType, state, type }) => ({ groupId: id, protocolType, groupState: state, groupType: type }));
}

export function deleteGroup(shard: Shard, groupId: string): void {
  const group = requireGroup(shard, groupId);
  if (!group.isEmpty) throw new GroupError(Errors.NON_EMPTY_GROUP);
  const keys = shard.offsets.entriesOf(groupId).map(({ key }) => key);
  shard.append([...keys.map(offsetTombstone), ...group.tombstones()]);
  for (const key of keys) shard.offsets.delete(key);
  shard.drop(group, 'it was deleted');
}
