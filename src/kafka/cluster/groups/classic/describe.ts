import type { Draft, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import { requireGroup } from '../admin.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { ClassicGroup } from './classic-group.js';
import { metadataOf } from './member.js';

export type ClassicDescription = Draft<ResponseBody<'DescribeGroups'>['groups'][number]>;

export function describeClassicGroup(shard: Shard, groupId: string): ClassicDescription {
  const group = requireGroup(shard, groupId);
  if (!(group instanceof ClassicGroup)) {
    throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${groupId} is not a classic group.`);
  }
  // The protocol, and the metadata that goes with it, are open until the group is stable.
  const protocolName = group.state === 'Stable' ? group.protocolName : null;
  return {
    groupId,
    groupState: group.state,
    protocolType: group.protocolType,
    protocolData: protocolName ?? '',
    members: group.memberList().map((member) => ({
      memberId: member.memberId,
      groupInstanceId: member.groupInstanceId,
      clientId: member.clientId,
      clientHost: member.clientHost,
      memberMetadata: metadataOf(member, protocolName),
      memberAssignment: member.assignment,
    })),
  };
}
