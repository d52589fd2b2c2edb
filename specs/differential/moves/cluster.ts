import { ZERO_UUID } from '../../../src/kafka/protocol/tables.js';
import { UNKNOWN_TOPIC_ID } from '../choices.js';

/** All sequences share the cluster, so whatever would change it names a node that is not there, or is only validated. */
const ABSENT_NODE = 7777;
const FEATURES = [
  'transaction.version',
  'group.version',
  'share.version',
  'streams.version',
  'eligible.leader.replicas.version',
];

const move = (api, ask) => ({ api, ask });
const voter = (c) => ({
  clusterId: c.oneOf(null, null, 'another-cluster'),
  voterId: c.mostly(ABSENT_NODE, -1),
  voterDirectoryId: c.mostly(UNKNOWN_TOPIC_ID, ZERO_UUID),
});

export const apiVersions = move('ApiVersions', (c) => ({
  clientSoftwareName: c.mostly('client', '', 'a b', '-a'),
  clientSoftwareVersion: c.mostly('1.0', '', '1.'),
}));

export const describeCluster = move('DescribeCluster', (c) => ({
  includeClusterAuthorizedOperations: c.chance(0.5),
  endpointType: c.mostly(1, 0, 2, 3),
  includeFencedBrokers: c.chance(0.5),
}));

export const describeQuorum = move('DescribeQuorum', (c) => ({
  topics: c.some(() => ({
    topicName: c.mostly('__cluster_metadata', c.name('a')),
    partitions: c.some(() => ({ partitionIndex: c.mostly(0, 1) })),
  })),
}));

export const updateFeatures = move('UpdateFeatures', (c) => ({
  timeoutMs: 30_000,
  validateOnly: true,
  featureUpdates: c.some(() => ({
    // Version 0 cannot validate only.
    feature:
      c.version === 0
        ? 'no.such.feature'
        : c.mostly(c.oneOf(...FEATURES), 'no.such.feature', '', 'metadata.version', 'kraft.version'),
    maxVersionLevel: c.mostly(c.int(3), -1, 99),
    allowDowngrade: c.chance(0.5),
    upgradeType: c.mostly(c.oneOf(1, 2, 3), 0, 4),
  })),
}));

export const unregisterBroker = move('UnregisterBroker', (c) => ({ brokerId: c.oneOf(ABSENT_NODE, -1) }));

/** Without the controller's own listener no voter is added, so nothing is ever dialled. */
export const addVoter = move('AddRaftVoter', (c) => ({
  ...voter(c),
  timeoutMs: 1_000,
  listeners: c.oneOf([], [{ name: 'NO_SUCH_LISTENER', host: 'localhost', port: 0 }]),
}));

export const removeVoter = move('RemoveRaftVoter', voter);
