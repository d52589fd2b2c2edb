import { ZERO_UUID } from '../../src/kafka/protocol/tables.js';
import { Exchange } from './sides/exchange.js';

const ASSIGNMENTS =
  /^(\w+Group(Heartbeat|Describe)|SyncGroup|DescribeGroups)\..*(ssignment|Tasks|partitionsByUserEndpoint)/;
const isChosen = (memberId) => /^(member|stranger)-/.test(memberId);

/**
 * Differences that stay. Each `covers` as little as it can. After one that `parts` the sides, the sequence ends.
 * README.md gives the reasons, under these names.
 */
export const EXPLAINED = [
  {
    name: 'Settings have no documentation',
    fields: /^DescribeConfigs\.results\.configs\.documentation$/,
    covers: ({ double, kafka }) => double === null && typeof kafka === 'string',
  },
  {
    name: 'The controller has no listener',
    fields: /^DescribeQuorum\.nodes\.listeners$/,
    covers: ({ double }) => double.length === 0,
  },
  {
    name: 'An assignor chooses other partitions',
    fields: ASSIGNMENTS,
    parts: true,
    // There is only one right answer for one member, or by ranges where the members chose their own ids.
    covers: (_, turn, { side, transcript }) =>
      transcript.some(gotIdInConsumerGroup) ||
      groupsOf(turn, side).some(
        ({ members, assignorName }) =>
          members.length > 1 && (assignorName !== 'range' || members.some(({ memberId }) => !isChosen(memberId))),
      ),
  },
  {
    name: 'Kafka assigns to a member that subscribes to nothing',
    fields: ASSIGNMENTS,
    parts: true,
    covers: (_, turn, { side }) =>
      groupsOf(turn, side).some(
        ({ members }) => members.length > 1 && members.some((member) => member.subscribedTopicNames?.length === 0),
      ),
  },
  {
    name: 'Kafka looks at a pattern again at another time',
    fields: /^ConsumerGroup(Heartbeat|Describe)\./,
    parts: true,
    // Only on a machine so slow that the ten seconds between two looks have nearly passed.
    covers: (_, __, { transcript }) =>
      transcript.some(
        ({ double: { body, answer }, sentAt }) =>
          body.subscribedTopicRegex && answer.errorCode === 0 && Date.now() - sentAt > 9_000,
      ),
  },
  {
    name: 'Another member succeeds a leader',
    fields: /^JoinGroup\.(leader|members)/,
    parts: true,
    covers(_, { double: { body, answer }, seen }, { side, transcript }) {
      const joins = transcript.map(({ double }) => double).filter((join) => join.api === 'JoinGroup');
      const before = joins.findLast(
        (join) => join.body.groupId === body.groupId && join.answer.generationId === answer.generationId - 1,
      );
      const [{ members }] = ask(side, 'DescribeGroups', 5, { groups: [body.groupId] }).groups;
      const hasLeft = before && members.every(({ memberId }) => memberId !== before.answer.leader);
      return hasLeft && members.length > 1 && seen.double.leader !== seen.kafka.leader;
    },
  },
  {
    name: 'Another member leads a downgraded group',
    fields: /^(JoinGroup|DescribeGroups)\b/,
    parts: true,
    covers(_, turn, { side, transcript }) {
      const { double, kafka, seen } = turn.isProbe ? transcript.at(-1) : turn;
      if (double.api !== 'JoinGroup' || !transcript.some(joinedConsumerGroup)) return false;
      if (ask(side, 'DescribeGroups', 5, { groups: [double.body.groupId] }).groups[0].members.length < 2) return false;
      if (double.hasBody && kafka.hasBody)
        return Boolean(seen?.double.leader && seen.kafka.leader) && seen.double.leader !== seen.kafka.leader;
      // A leader that rejoins starts a rebalance and waits, where a follower is answered at once.
      return [double, kafka].some(({ answer }) => answer.leader && answer.leader !== answer.memberId);
    },
  },
  {
    name: 'Kafka shows what a failed heartbeat configured only after its next write',
    fields: /^StreamsGroupDescribe\.groups\.topology\./,
    parts: true,
    covers: (_, __, { transcript }) =>
      transcript.some(
        ({ double, seen }) =>
          double.api === 'StreamsGroupHeartbeat' && seen?.kafka.errorCode === 'UNKNOWN_SERVER_ERROR',
      ),
  },
  {
    name: 'Kafka crashes on an acknowledgement that spans the start offset',
    fields: /^Share(Fetch|Acknowledge)\./,
    parts: true,
    covers({ field }, { seen: { double, kafka } }) {
      const refusal = field.startsWith('ShareFetch') ? 'acknowledgeErrorCode' : 'errorCode';
      return (
        kafka.errorCode === 'UNKNOWN_SERVER_ERROR' &&
        double.responses?.[0]?.partitions[0][refusal] === 'INVALID_RECORD_STATE'
      );
    },
  },
  {
    name: 'Kafka crashes on a fetch of the zero topic id',
    fields: /^Fetch\./,
    parts: true,
    covers: (_, { seen: { version, double, kafka } }) =>
      version >= 13 &&
      kafka.errorCode === 'UNKNOWN_SERVER_ERROR' &&
      double.responses?.some(({ topicId }) => topicId === ZERO_UUID),
  },
];

/** Only there does a classic member have no leader. */
const joinedConsumerGroup = ({ double: { api, answer } }) =>
  api === 'JoinGroup' && answer.errorCode === 0 && answer.leader === '';

/** Such a member's random id has shaped the assignment, even if it has left since. */
const gotIdInConsumerGroup = (turn) => joinedConsumerGroup(turn) && !isChosen(turn.double.answer.memberId);

const ask = (side, api, version, draft) => side.send(new Exchange('tool', api, version, draft)).answer;

/** The groups that a heartbeat or a description is about, as the double sees them. */
function groupsOf({ double: { api, body } }, side) {
  const groupIds = body.groupIds ?? body.groups ?? [body.groupId];
  const kind = /^(Share|Streams)/.exec(api)?.[0] ?? 'Consumer';
  return ask(side, `${kind}GroupDescribe`, kind === 'Streams' ? 0 : 1, { groupIds }).groups;
}

/** `past` has the transcript and the double's side, which a rule may ask about what led to the difference. */
export function explanationOf(difference, turn, past) {
  return EXPLAINED.find(({ fields, covers }) => fields.test(difference.field) && covers(difference, turn, past));
}
