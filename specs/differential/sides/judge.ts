import { setTimeout as sleep } from 'node:timers/promises';
import { apiName } from '../../../src/kafka/protocol/apis.js';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { launchRealCluster } from '../../../src/targets/real/launch.js';
import { errorCodesIn } from '../coverage.js';
import { ONE_AT_A_TIME, SETTINGS } from '../settings.js';
import { MetadataBarrier } from '../settle.js';
import { DoubleSide } from './double-side.js';
import { Exchange } from './exchange.js';
import { KafkaSide } from './kafka-side.js';

const BROKER_RESOURCE = 4;
const START_TIMEOUT_MS = 120_000;
const UNUSED_TOPIC_ID = 'AAAAAAAAAAAAAAAAAAAAAg';

/** Each makes an internal topic. */
const FIND_COORDINATORS = ['warm-up', 'warm-up', `warm-up:${UNUSED_TOPIC_ID}:0`].map((key, keyType) => ({
  keyType,
  coordinatorKeys: [key],
}));

/** Launches one real broker, with the settings that a comparison needs. */
export async function launchJudge(kind = 'real') {
  const config = { ...SETTINGS, ...ONE_AT_A_TIME };
  const cluster = await launchRealCluster(kind, { brokerIds: [1], config, racks: new Map(), features: {} });
  return { address: cluster.addresses.get(1), stop: () => cluster.stop() };
}

/** Checks and warms up the broker at `address`, and learns what it advertises and how to make a double like it. */
export async function meetJudge(address) {
  const side = new KafkaSide(address);
  try {
    const { brokers } = await side.call('Metadata', { topics: [] }, 12);
    if (brokers.length !== 1) throw new Error(`The target must have one broker, but has ${brokers.length}.`);
    const [{ nodeId, host, port }] = brokers;
    await requireSettings(side, nodeId);
    await loadCoordinators(side);
    const software = { clientSoftwareName: 'differential', clientSoftwareVersion: '1' };
    const { apiKeys, finalizedFeatures } = await side.call('ApiVersions', software, 3);
    const level = finalizedFeatures.find(({ name }) => name === 'transaction.version')?.maxVersionLevel ?? 0;
    const features = { 'transaction.version': level };
    const blueprint = { brokerIds: [nodeId], config: SETTINGS, racks: new Map(), features };
    return {
      brokerId: nodeId,
      versions: new Map(apiKeys.map((api) => [apiName(api.apiKey), [api.minVersion, api.maxVersion]])),
      barrier: new MetadataBarrier(),
      openKafka: () => new KafkaSide({ host, port }),
      openDouble() {
        const double = new DoubleSide(blueprint);
        for (const request of FIND_COORDINATORS) double.send(new Exchange('tool', 'FindCoordinator', 6, request));
        // Producer id 0 goes to nobody, as it is also what an answer without a producer says.
        double.send(new Exchange('tool', 'InitProducerId', 4, { transactionalId: null }));
        return double;
      },
    };
  } finally {
    side.close();
  }
}

async function requireSettings(side, brokerId) {
  const resource = { resourceType: BROKER_RESOURCE, resourceName: String(brokerId), configurationKeys: null };
  const [{ configs }] = (await side.call('DescribeConfigs', { resources: [resource] }, 4)).results;
  const wrong = Object.entries(SETTINGS).filter(([key, value]) =>
    configs.every((config) => config.name !== key || config.value !== value),
  );
  if (wrong.length === 0) return;
  throw new Error(`The target needs these settings:\n${wrong.map(([key, value]) => `${key}=${value}`).join('\n')}`);
}

async function loadCoordinators(side) {
  const topics = [{ topicId: UNUSED_TOPIC_ID, partitions: [{ partition: 0 }] }];
  const requests = [
    ...FIND_COORDINATORS.map((request) => ['FindCoordinator', request, 6]),
    ['DescribeGroups', { groups: ['warm-up'] }, 5],
    ['DescribeTransactions', { transactionalIds: ['warm-up'] }, 0],
    ['ReadShareGroupStateSummary', { groupId: 'warm-up', topics }, 0],
    ['InitProducerId', { transactionalId: null }, 4],
  ];
  const notReady = [Errors.COORDINATOR_NOT_AVAILABLE, Errors.COORDINATOR_LOAD_IN_PROGRESS, Errors.NOT_COORDINATOR];
  const giveUpAt = Date.now() + START_TIMEOUT_MS;
  for (const request of requests) {
    while (errorCodesIn(await side.call(...request)).some((code) => notReady.includes(code))) {
      if (Date.now() > giveUpAt) throw new Error(`The target's coordinator for ${request[0]} did not load.`);
      await sleep(50);
    }
  }
}
