import { encodeVersioned } from '../../../src/kafka/protocol/data.js';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { membershipOf } from './offsets.js';

/** Long enough that no timer fires within a sequence. */
const TIMEOUT_MS = 300_000;

const groupId = (c) => c.mostly(c.group(), c.group(), '');

function subscription(c) {
  const topics = c.mostly([c.name('a')], [c.name('a'), c.name('b')], []);
  const bytes = encodeVersioned('ConsumerProtocolSubscription', c.mostly(1, 0, 3), { topics });
  return c.mostly(bytes, Buffer.alloc(0), Buffer.from('nonsense'));
}

/** `z` is a static member. */
export const join = {
  api: 'JoinGroup',
  ask(c) {
    const { memberId } = membershipOf(c);
    const names = c.mostly(['range'], ['range', 'sticky'], ['sticky'], []);
    return {
      groupId: groupId(c),
      sessionTimeoutMs: c.mostly(TIMEOUT_MS, 5_999, 1_800_001),
      rebalanceTimeoutMs: TIMEOUT_MS,
      memberId,
      groupInstanceId: c.mostly(c.actor === 'z' ? 'instance-z' : null, null, 'instance-z'),
      protocolType: c.mostly('consumer', 'connect', ''),
      protocols: names.map((name) => ({ name, metadata: subscription(c) })),
      reason: c.oneOf(null, 'a reason'),
    };
  },
  learn({ body, answer: { errorCode, memberId, generationId, members } }, self, memory) {
    if (errorCode === Errors.MEMBER_ID_REQUIRED) self.memberId = memberId;
    if (errorCode === Errors.UNKNOWN_MEMBER_ID || errorCode === Errors.FENCED_INSTANCE_ID) self.memberId = '';
    if (errorCode !== Errors.NONE) return;
    const label = (id) => memory.labelOf('member', id);
    const followers = members.map((member) => member.memberId).sort((a, b) => label(a).localeCompare(label(b)));
    Object.assign(self, { memberId, epoch: generationId, instanceId: body.groupInstanceId, followers });
  },
};

export const sync = {
  api: 'SyncGroup',
  ask(c) {
    const assignmentAt = (index) => {
      const assignedPartitions = index < 2 ? [{ topic: c.name('a'), partitions: [index] }] : [];
      return c.mostly(encodeVersioned('ConsumerProtocolAssignment', 1, { assignedPartitions }), Buffer.alloc(0));
    };
    const followers = c.self.followers ?? [];
    return {
      groupId: groupId(c),
      ...membershipOf(c),
      protocolType: c.mostly('consumer', null, 'connect'),
      protocolName: c.mostly('range', null, 'sticky'),
      assignments: c
        .mostly(followers, followers.slice(1), [...followers, 'stranger'])
        .map((memberId, index) => ({ memberId, assignment: assignmentAt(index) })),
    };
  },
};

export const heartbeat = { api: 'Heartbeat', ask: (c) => ({ groupId: groupId(c), ...membershipOf(c) }) };

export const leave = {
  api: 'LeaveGroup',
  ask: (c) => ({
    groupId: groupId(c),
    memberId: membershipOf(c).memberId,
    members: c.some(() => ({ ...membershipOf(c), reason: c.oneOf(null, 'a reason') })),
  }),
  learn({ answer }, self) {
    if (answer.errorCode === Errors.NONE) Object.assign(self, { memberId: '', epoch: -1 });
  },
};
