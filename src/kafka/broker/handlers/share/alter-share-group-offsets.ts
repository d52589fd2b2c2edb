import { GroupError } from '../../../cluster/groups/group-error.js';
import { beginAltering } from '../../../cluster/groups/share/alteration.js';
import { type Initialization, initialize } from '../../../cluster/groups/share/initialization.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { denial, onGroup, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors, errorName } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

const NEGATIVE_PARTITION = { errorCode: Errors.UNKNOWN_SERVER_ERROR, errorMessage: 'A partition cannot be negative.' };

export const handleAlterShareGroupOffsets: Handler<'AlterShareGroupOffsets'> = ({ groupId, topics }, context) => {
  const { broker, caller } = context;
  const { host } = broker;
  if (!offersShareGroups(host)) return context.respond({ errorCode: Errors.UNSUPPORTED_VERSION });
  const denied = denial(context, 'Read', onGroup(groupId));
  if (denied) return context.respond({ ...denied });
  if (groupId === '')
    return context.respond({ errorCode: Errors.INVALID_GROUP_ID, errorMessage: 'The group id must not be empty.' });
  const topicDenial = (name: string) => denial(context, 'Read', onTopic(name));
  const starts = topics.flatMap(({ topicName, partitions }) => {
    const topic = topicDenial(topicName) ? undefined : host.topic(topicName);
    if (!topic) return [];
    const all = partitions.map(({ partitionIndex: partition, startOffset }) => ({ partition, startOffset }));
    return { topic, partitions: all.filter(({ partition }) => partition < topic.partitionCount) };
  });

  const byName = new Map<string, (typeof topics)[number]['partitions'][]>();
  for (const { topicName, partitions } of topics) {
    const lists = byName.get(topicName);
    if (lists) lists.push(partitions);
    else byName.set(topicName, [partitions]);
  }
  const topicIds = new Map(starts.map(({ topic }) => [topic.name, topic.id]));
  const merged = Array.from(byName, ([topicName, lists]) => ({ topicName, partitions: lists.flat() })).filter(
    ({ topicName, partitions }) => partitions.length > 0 || host.topic(topicName),
  );

  /** A repeated partition is written once, with the offset of its last mention. */
  function write(initializations: readonly Initialization[]): void {
    const distinct = new Map(initializations.map((each) => [`${each.key.topicId}/${each.key.partition}`, each]));
    initialize(broker, [...distinct.values()], { owner: caller.owner, leftPending: true }, (errorCodes) =>
      answer(new Map(Array.from(distinct.keys(), (key, at) => [key, errorCodes[at]]))),
    );
  }

  function answer(errorCodes: ReadonlyMap<string, number | undefined>): void {
    const responses = merged.map(({ topicName, partitions }) => ({
      topicName,
      topicId: host.topic(topicName)?.id,
      partitions: partitions.map(({ partitionIndex }) => {
        const errorCode =
          errorCodes.get(`${topicIds.get(topicName)}/${partitionIndex}`) ?? Errors.UNKNOWN_TOPIC_OR_PARTITION;
        const errorMessage = errorCode === Errors.NONE ? null : errorName(errorCode);
        return { partitionIndex, errorCode, errorMessage, ...topicDenial(topicName) };
      }),
    }));
    context.respond({ responses });
  }

  broker.groups.write(
    groupId,
    (shard) => beginAltering(shard, groupId, starts),
    (outcome) => {
      if (outcome instanceof GroupError) context.respond({ errorCode: outcome.code, errorMessage: outcome.detail });
      else if (outcome.some(({ key }) => key.partition < 0)) context.respond(NEGATIVE_PARTITION);
      else write(outcome);
    },
  );
};
