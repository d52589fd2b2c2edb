import { gather } from '../../../cluster/gather.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { type FetchedTopic, fetchOffsets, noOffset, type OffsetQuery } from '../../../cluster/groups/offsets/fetch.js';
import { allows, onGroup, onTopic } from '../../../cluster/security/acl/access.js';
import type { ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import { ANSWER_TOO_LARGE, AnswerSize } from '../../answer-size.js';
import type { Handler, RequestContext } from '../../handler.js';

const GROUP_ERROR_SINCE = 2;
const BATCHED_SINCE = 8;
const TOPIC_IDS_SINCE = 10;

type Context = RequestContext<'OffsetFetch'>;
type FetchedGroup = ResponseBody<'OffsetFetch'>['groups'][number];

/** What the groups of one request share. */
interface Reading {
  readonly stable: boolean;
  readonly size: AnswerSize;
}

export const handleOffsetFetch: Handler<'OffsetFetch'> = (request, context) => {
  const fetch = context.version >= TOPIC_IDS_SINCE ? fetchById : fetchByName;
  const reading = { stable: request.requireStable, size: new AnswerSize() };
  const fetchGroup = (query: OffsetQuery, done: (group: FetchedGroup) => void) =>
    reading.size.isTooLarge ? context.closeConnection(ANSWER_TOO_LARGE) : fetch(context, query, reading, done);
  if (context.version >= BATCHED_SINCE)
    return gather(request.groups, fetchGroup, (groups) => context.respond({ groups }));
  const topics = request.topics?.map((topic) => ({ ...topic, topicId: ZERO_UUID })) ?? null;
  fetchGroup({ groupId: request.groupId, memberId: null, memberEpoch: -1, topics }, (group) => context.respond(group));
};

function fetchByName(
  context: Context,
  query: OffsetQuery,
  reading: Reading,
  done: (group: FetchedGroup) => void,
): void {
  const { groupId } = query;
  const isVisible = ({ name }: { name: string }) => allows(context, 'Describe', onTopic(name));
  const visible = { ...query, topics: query.topics?.filter(isVisible) ?? null };
  const answer = (outcome: FetchedTopic[] | GroupError) => {
    if (!(outcome instanceof GroupError)) {
      const hidden = failAll(
        query.topics?.filter((topic) => !isVisible(topic)) ?? null,
        Errors.TOPIC_AUTHORIZATION_FAILED,
      );
      return done({ groupId, topics: [...outcome.filter(isVisible), ...hidden], errorCode: Errors.NONE });
    }
    // Old clients do not retry a fetch after COORDINATOR_NOT_AVAILABLE.
    const errorCode = outcome.code === Errors.COORDINATOR_NOT_AVAILABLE ? Errors.NOT_COORDINATOR : outcome.code;
    done({ groupId, errorCode, topics: context.version >= GROUP_ERROR_SINCE ? [] : failAll(query.topics, errorCode) });
  };
  const { groups } = context.broker;
  const { stable, size } = reading;
  if (!allows(context, 'Describe', onGroup(groupId))) answer(new GroupError(Errors.GROUP_AUTHORIZATION_FAILED));
  else if (stable) groups.write(groupId, (shard) => size.add(fetchOffsets(shard, visible, true)), answer);
  else answer(groups.read(groupId, (shard) => size.add(fetchOffsets(shard.replicated(), visible, false))));
}

function fetchById(context: Context, query: OffsetQuery, reading: Reading, done: (group: FetchedGroup) => void): void {
  const { host } = context.broker;
  const named = query.topics?.map((topic) => ({ ...topic, name: host.topicById(topic.topicId)?.name ?? '' }));
  const unknown = failAll(named?.filter(({ name }) => name === '') ?? null, Errors.UNKNOWN_TOPIC_ID);
  fetchByName(context, { ...query, topics: named?.filter(({ name }) => name !== '') ?? null }, reading, (group) => {
    if (group.errorCode !== Errors.NONE) return done(group);
    const found = group.topics.flatMap((topic) => {
      const topicId = named ? topic.topicId : host.topic(topic.name)?.id;
      return topicId ? { ...topic, topicId } : [];
    });
    done({ ...group, topics: [...found, ...unknown] });
  });
}

function failAll(topics: OffsetQuery['topics'], errorCode: number): FetchedTopic[] {
  return (topics ?? []).map(({ name, topicId, partitionIndexes }) => ({
    name,
    topicId,
    partitions: partitionIndexes.map((partition) => noOffset(partition, errorCode)),
  }));
}
