import { ZERO_UUID } from '../../../src/kafka/protocol/tables.js';

export const NOT_DISPOSABLE = 'It could change or overload the whole cluster, which needs --disposable.';
const NOT_OWN = 'It uses a topic, a group or a transactional id that the run did not make, which needs --disposable.';

const [TOPIC, GROUP] = [2, 32];
const MOST_PARTITIONS = 1000;
/** These change nothing, and show no record. */
const HARMLESS =
  /^(Describe|List)|Describe$|^(ApiVersions|FindCoordinator|OffsetFetch|OffsetForLeaderEpoch|Sasl\w+|\w+Telemetry\w*)$/;

const names = (topics) => topics.map(({ name }) => name);
const namesOrIds = (topics) => topics.map((one) => one.name || one.topic || { id: one.topicId });
const configs = ({ resources }) =>
  resources.every(({ resourceType }) => [TOPIC, GROUP].includes(resourceType))
    ? resources.map(({ resourceName }) => resourceName)
    : undefined;
const within = (topics, field) =>
  topics.reduce((sum, topic) => sum + Math.max(0, topic[field]), 0) <= MOST_PARTITIONS ? names(topics) : undefined;

/** What a request acts on, besides its `groupId` and `transactionalId`. Undefined where that is the whole cluster. */
const ACTS_ON = {
  Metadata: ({ topics, allowAutoTopicCreation }) => (allowAutoTopicCreation ? names(topics ?? []) : []),
  Produce: ({ topicData }) => namesOrIds(topicData),
  Fetch: ({ topics }) => namesOrIds(topics),
  CreateTopics: ({ topics }) => within(topics, 'numPartitions'),
  CreatePartitions: ({ topics }) => within(topics, 'count'),
  DeleteTopics: ({ topics, topicNames }) => [...namesOrIds(topics), ...topicNames],
  DeleteRecords: ({ topics }) => names(topics),
  DeleteGroups: ({ groupsNames }) => groupsNames,
  AlterPartitionReassignments: ({ topics }) => names(topics),
  AlterReplicaLogDirs: ({ dirs }) => dirs.flatMap(({ topics }) => names(topics)),
  ElectLeaders: ({ topicPartitions }) => topicPartitions?.map(({ topic }) => topic),
  WriteTxnMarkers: ({ markers }) => markers.flatMap(({ topics }) => names(topics)),
  AddPartitionsToTxn: (body) => [
    ...body.transactions.flatMap(({ transactionalId, topics }) => [transactionalId, ...names(topics)]),
    body.v3AndBelowTransactionalId,
    ...names(body.v3AndBelowTopics),
  ],
  StreamsGroupHeartbeat: ({ topology }) =>
    (topology?.subtopologies ?? []).flatMap((one) =>
      names([...one.stateChangelogTopics, ...one.repartitionSourceTopics]),
    ),
  AlterConfigs: configs,
  IncrementalAlterConfigs: configs,
  CreateAcls: ({ creations }) => creations.map(({ resourceName }) => resourceName),
  DeleteAcls: ({ filters }) => filters.map(({ resourceNameFilter }) => resourceNameFilter || '*'),
};

/**
 * Why a request may not go to a service that has other users, if so. `validateOnly` does not count, since a service may
 * ignore it. `topicNames` has the name of each topic id that the service has told of: any other id is made up.
 */
export function objectionTo({ api, body }, tag, topicNames) {
  if (HARMLESS.test(api)) return undefined;
  const isScoped = 'groupId' in body || 'transactionalId' in body;
  const targets = ACTS_ON[api] ? ACTS_ON[api](body) : isScoped ? [] : undefined;
  if (!targets) return NOT_DISPOSABLE;
  const all = [body.groupId, body.transactionalId, ...targets].map((one) => (one?.id ? topicNames.get(one.id) : one));
  // Kafka refuses an empty name, but for a group's offsets.
  const usesEmptyGroup = body.groupId === '' && /Offset/.test(api);
  return usesEmptyGroup || all.some((name) => name && !name.includes(tag)) ? NOT_OWN : undefined;
}

/** A target that a spec can use only for what has `tag` in its name. Any other request is dropped, and `refused` told why. */
export function guarded(target, tag, refused) {
  const topicNames = new Map();
  function learn({ body }) {
    for (const { topicId, name } of body.topics ?? []) if (name && topicId !== ZERO_UUID) topicNames.set(topicId, name);
  }
  return {
    ...target,
    connect(brokerId, peer) {
      const upstream = target.connect(brokerId, peer);
      return {
        send(request, frame, done) {
          const objection = objectionTo(request, tag, topicNames);
          if (objection) return refused(objection);
          upstream.send(request, frame, (response) => {
            if (response) learn(response);
            done(response);
          });
        },
        sendUnreadable: (bytes, done) => upstream.sendUnreadable(bytes, done),
        close: () => upstream.close(),
      };
    },
  };
}
