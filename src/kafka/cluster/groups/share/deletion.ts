import type { Owner } from '../../../../base/clock.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';
import { gather } from '../../gather.js';
import { callShareCoordinator } from '../../share/state/persister.js';
import type { ShareKey } from '../../share/state/state-records.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { union } from './initialization.js';
import { publishTopics, requireShareGroup } from './publish.js';
import { ShareGroup, type TopicState } from './share-group.js';
import type { ShareGroupHost } from './share-group-host.js';

export function requireEmpty(group: ShareGroup): ShareGroup {
  if (group.isEmpty) return group;
  throw new GroupError(Errors.NON_EMPTY_GROUP, `The share group ${group.id} has members.`);
}

type Outcome = Map<Uuid, number> | GroupError;
type Request = { groupId: string; owner: Owner };

/** Deletes the state of those of an empty group's topics that are `isWanted`. What is still initializing stays. */
export function deleteShareState(
  node: ShareGroupHost,
  request: Request,
  isWanted: (topicId: Uuid) => boolean,
  done: (outcome: Outcome) => void,
): void {
  const choose = (topicId: Uuid, { initializing, initialized, isDeleting }: TopicState) =>
    isWanted(topicId) && (initialized.length > 0 || isDeleting) ? { doomed: initialized, initializing } : undefined;
  deleteChosen(node, request, choose, done);
}

/** What must come before a group is deleted. For one of another kind that is nothing, and `done` is called at once. */
export function deleteAllShareState(
  node: ShareGroupHost,
  groupId: string,
  owner: Owner,
  done: (errorCode: number) => void,
): void {
  if (node.groups.read(groupId, ({ groups }) => groups.get(groupId) instanceof ShareGroup) !== true) {
    done(Errors.NONE);
    return;
  }
  deleteChosen(
    node,
    { groupId, owner },
    (_, { initializing = [], initialized }) => ({ doomed: union(initializing, initialized), initializing: undefined }),
    (outcome) =>
      done(
        outcome instanceof GroupError
          ? outcome.code
          : ([...outcome.values()].find((code) => code !== Errors.NONE) ?? Errors.NONE),
      ),
  );
}

/** Tells which partitions of a topic are to go, and which stay initializing, unless the topic is left alone. */
type Choice = (
  topicId: Uuid,
  topic: TopicState,
) => { doomed: readonly number[]; initializing: TopicState['initializing'] } | undefined;

/**
 * The group notes first which topics it is deleting, and so a deletion that fails halfway can be repeated. `done` gets
 * an error code for each of those topics.
 */
function deleteChosen(
  node: ShareGroupHost,
  { groupId, owner }: Request,
  choose: Choice,
  done: (outcome: Outcome) => void,
): void {
  const errorCodes = new Map<Uuid, number>();
  const deleteOne = (key: ShareKey, finished: (result: undefined) => void) =>
    callShareCoordinator(node, { key, owner, operation: (shard) => shard.delete(key) }, (outcome) => {
      if (!errorCodes.get(key.topicId))
        errorCodes.set(key.topicId, outcome instanceof GroupError ? outcome.code : Errors.NONE);
      finished(undefined);
    });
  const finish = () =>
    node.groups.write(
      groupId,
      (shard) => finishDeleting(shard, groupId, errorCodes),
      (outcome) => done(outcome instanceof GroupError ? outcome : errorCodes),
    );
  node.groups.write(
    groupId,
    (shard) => beginDeleting(shard, groupId, choose),
    (topics) => {
      if (topics instanceof GroupError) done(topics);
      else if (isRefused(topics)) done(new GroupError(Errors.UNKNOWN_SERVER_ERROR));
      else gather(topics.flat(), deleteOne, finish);
    },
  );
}

/**
 * When offsets are set, Kafka notes a negative partition or a topic without any, but it refuses to delete those. The
 * refusal is told partition by partition, and so is lost if there is none.
 */
function isRefused(topics: readonly ShareKey[][]): boolean {
  const keys = topics.flat();
  return keys.some(({ partition }) => partition < 0) || (keys.length > 0 && topics.some(({ length }) => length === 0));
}

/** Gives the keys to delete, topic by topic. */
function beginDeleting(shard: Shard, groupId: string, choose: Choice): ShareKey[][] {
  const draft = requireEmpty(requireShareGroup(shard, groupId)).copy();
  const keys = [...draft.topics].flatMap(([topicId, topic]) => {
    const chosen = choose(topicId, topic);
    if (!chosen) return [];
    draft.noteTopic(topicId, topic.topicName, { initializing: chosen.initializing, initialized: [], isDeleting: true });
    // An earlier attempt has not noted which partitions it meant.
    const retried = topic.isDeleting ? Array(shard.host.topicById(topicId)?.partitionCount ?? 0).keys() : [];
    const partitions = union(chosen.doomed, retried);
    return topic.isDeleting && partitions.length === 0
      ? []
      : [partitions.map((partition) => ({ groupId, topicId, partition }))];
  });
  publishTopics(shard, draft);
  return keys;
}

function finishDeleting(shard: Shard, groupId: string, errorCodes: ReadonlyMap<Uuid, number>): void {
  const draft = requireShareGroup(shard, groupId).copy();
  for (const [topicId, errorCode] of errorCodes) {
    const topic = draft.topics.get(topicId);
    if (topic && errorCode === Errors.NONE) draft.noteTopic(topicId, topic.topicName, { isDeleting: false });
  }
  publishTopics(shard, draft);
}
