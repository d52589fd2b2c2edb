import type { Connection } from './connection.js';

const LEAVING = -1;
/** The APIs that describe and leave a group of each newer type. */
const APIS = {
  consumer: ['ConsumerGroupDescribe', 'ConsumerGroupHeartbeat'],
  share: ['ShareGroupDescribe', 'ShareGroupHeartbeat'],
  streams: ['StreamsGroupDescribe', 'StreamsGroupHeartbeat'],
} as const;

/** Has a group's members leave, which would otherwise keep it from being deleted until their sessions end. */
export async function removeMembers(
  coordinator: Connection,
  { groupId, groupType }: { groupId: string; groupType: string },
): Promise<void> {
  const type = groupType.toLowerCase();
  if (Object.hasOwn(APIS, type)) {
    const [describe, heartbeat] = APIS[type as keyof typeof APIS];
    const [group] = (await coordinator.call(describe, { groupIds: [groupId] })).groups;
    for (const { memberId } of group?.members ?? []) {
      await coordinator.call(heartbeat, { groupId, memberId, memberEpoch: LEAVING });
    }
    return;
  }
  const [group] = (await coordinator.call('DescribeGroups', { groups: [groupId] })).groups;
  for (const { memberId, groupInstanceId } of group?.members ?? []) {
    await coordinator.call('LeaveGroup', { groupId, memberId, members: [{ memberId, groupInstanceId }] });
  }
}
