import type { Draft, ResponseBody } from '../../../protocol/apis.js';
import type { Shard } from '../shard.js';
import { isClassic } from './member.js';
import { byNamedTopic } from './partitions.js';
import { requireConsumerGroup } from './publish.js';
import { assignorName } from './target.js';

const MemberType = { classic: 0, consumer: 1 };

export type ConsumerDescription = Draft<ResponseBody<'ConsumerGroupDescribe'>['groups'][number]>;

export function describeConsumerGroup(shard: Shard, groupId: string): ConsumerDescription {
  const { host } = shard;
  const group = requireConsumerGroup(shard.replicated(), groupId);
  return {
    groupId,
    groupState: group.state,
    groupEpoch: group.generation,
    assignmentEpoch: group.assignmentEpoch,
    assignorName: assignorName(host, group),
    members: group.memberList().map((member) => {
      const { memberId, profile, progress, target = [] } = member;
      return {
        ...profile,
        memberId,
        memberEpoch: progress.epoch,
        memberType: isClassic(member) ? MemberType.classic : MemberType.consumer,
        assignment: { topicPartitions: byNamedTopic(host, [...progress.assigned.keys(), ...progress.revoking.keys()]) },
        targetAssignment: { topicPartitions: byNamedTopic(host, target) },
      };
    }),
  };
}
