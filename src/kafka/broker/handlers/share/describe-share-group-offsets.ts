import type { BrokerNode } from '../../../cluster/broker-node.js';
import { gather } from '../../../cluster/gather.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { ShareGroup } from '../../../cluster/groups/share/share-group.js';
import { callPeer } from '../../../cluster/peer-call.js';
import { allows, denial, onGroup, onTopic } from '../../../cluster/security/acl/access.js';
import { callShareCoordinator } from '../../../cluster/share/state/persister.js';
import { UNSET } from '../../../cluster/share/state/state-records.js';
import type { Draft, RequestBody, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler, RequestContext } from '../../handler.js';
import { mergeRepeats } from '../repeats.js';

type Context = RequestContext<'DescribeShareGroupOffsets'>;
type GroupQuery = RequestBody<'DescribeShareGroupOffsets'>['groups'][number];
type TopicQuery = { readonly topicName: string; readonly partitions: readonly number[] };
type GroupAnswer = ResponseBody<'DescribeShareGroupOffsets'>['groups'][number];
type TopicAnswer = GroupAnswer['topics'][number];
type PartitionAnswer = Draft<TopicAnswer['partitions'][number]>;

export const handleDescribeShareGroupOffsets: Handler<'DescribeShareGroupOffsets'> = (request, context) => {
  // A query for all topics is small and its answer is not, so its repeats share one.
  const keyOf = (query: GroupQuery) => (query.topics ? query : query.groupId);
  const distinct = new Map(request.groups.map((query) => [keyOf(query), query]));
  gather<GroupQuery, [ReturnType<typeof keyOf>, Draft<GroupAnswer>]>(
    [...distinct.values()],
    (query, done) => describeGroup(context, query, (answer) => done([keyOf(query), answer])),
    (results) => {
      const answers = new Map(results);
      context.respond({ groups: request.groups.map((query) => answers.get(keyOf(query)) ?? {}) });
    },
  );
};

/** Only a query for all topics needs the group's coordinator. */
function describeGroup(
  context: Context,
  { groupId, topics }: GroupQuery,
  done: (answer: Draft<GroupAnswer>) => void,
): void {
  const { broker } = context;
  const queries = refusalOf(context, groupId) ?? topics ?? initializedTopics(context, groupId);
  if (queries instanceof GroupError) {
    done({ groupId, errorCode: queries.code });
    return;
  }
  // Kafka mirrors the topics that it does not know, and asks the share coordinator about each other partition once.
  const isKnown = ({ topicName }: TopicQuery) => broker.host.topic(topicName) !== undefined;
  const known = mergeRepeats(
    queries.filter(isKnown),
    ({ topicName }) => topicName,
    (partition) => partition,
  );
  const isUnreadable = ({ partitions }: TopicQuery) => partitions.length === 0 || partitions.some((index) => index < 0);
  if (queries.filter(isKnown).some(isUnreadable)) {
    done({ groupId, errorCode: Errors.UNKNOWN_SERVER_ERROR, errorMessage: 'Each topic needs partitions, from 0 up.' });
    return;
  }
  gather<TopicQuery, Draft<TopicAnswer>>(
    [...queries.filter((query) => !isKnown(query)), ...known],
    ({ topicName, partitions }, topicDone) => {
      const denied = denial(context, 'Describe', onTopic(topicName));
      if (denied) {
        const refused = partitions.map((partitionIndex) => ({ partitionIndex, startOffset: UNSET, ...denied }));
        return topicDone({ topicName, partitions: refused });
      }
      gather<number, PartitionAnswer>(
        partitions,
        (partition, partitionDone) => describePartition(context, groupId, topicName, partition, partitionDone),
        (answers) => topicDone({ topicName, topicId: broker.host.topic(topicName)?.id, partitions: answers }),
      );
    },
    (answers) => done({ groupId, topics: answers }),
  );
}

function refusalOf(context: Context, groupId: string): GroupError | undefined {
  if (!offersShareGroups(context.broker.host)) return new GroupError(Errors.UNSUPPORTED_VERSION);
  return allows(context, 'Describe', onGroup(groupId)) ? undefined : new GroupError(Errors.GROUP_AUTHORIZATION_FAILED);
}

function initializedTopics(context: Context, groupId: string): TopicQuery[] | GroupError {
  return context.broker.groups.read(groupId, ({ groups }) => {
    const group = groups.get(groupId);
    const topics = group instanceof ShareGroup ? [...group.topics.values()] : [];
    return topics.flatMap(({ topicName, initialized }) =>
      initialized.length > 0 && allows(context, 'Describe', onTopic(topicName))
        ? { topicName, partitions: initialized }
        : [],
    );
  });
}

function describePartition(
  { broker, caller: { owner } }: Context,
  groupId: string,
  topicName: string,
  partitionIndex: number,
  done: (answer: PartitionAnswer) => void,
): void {
  const topic = broker.metadata.topic(topicName);
  const to = topic?.partitions[partitionIndex]?.leader;
  if (!topic || to === undefined) {
    done({ partitionIndex, startOffset: UNSET });
    return;
  }
  const key = { groupId, topicId: topic.id, partition: partitionIndex };
  callShareCoordinator(broker, { key, owner, operation: (shard) => shard.find(key) }, (state) => {
    if (!state || state instanceof GroupError) return done({ partitionIndex, startOffset: UNSET });
    const { startOffset, leaderEpoch, deliveryCompleteCount } = state;
    if (startOffset === UNSET || deliveryCompleteCount === UNSET)
      return done({ partitionIndex, startOffset, leaderEpoch });
    let lag = UNSET;
    const serve = (leader: BrokerNode, reply: (errorCode: number) => void) => {
      const replica = leader.replicas.findById(topic.id, partitionIndex);
      if (replica) lag = replica.log.highWatermark - startOffset - deliveryCompleteCount;
      reply(replica?.leadership ? Errors.NONE : Errors.NOT_LEADER_OR_FOLLOWER);
    };
    callPeer(broker, { to, owner, serve }, (errorCode) =>
      done(
        errorCode === Errors.NONE ? { partitionIndex, startOffset, leaderEpoch, lag } : { partitionIndex, errorCode },
      ),
    );
  });
}
