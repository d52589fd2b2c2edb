import { expect } from 'vitest';
import { keysOf } from '../support/delivery.js';
import { testOnOwnCluster } from '../support/test.js';

const test = testOnOwnCluster({
  brokers: 2,
  config: { 'offsets.topic.num.partitions': 1, 'broker.session.timeout.ms': 4000, 'broker.heartbeat.interval.ms': 500 },
  topics: {
    strict: { replicas: [[1, 2]], config: { 'min.insync.replicas': 2 } },
    lenient: { replicas: [[2, 1]] },
    single: { replicas: [[2]], config: { 'min.insync.replicas': 2 } },
  },
});

const HEALTHY = {
  UnderReplicatedPartitions: 0,
  UnderMinIsrPartitionCount: 0,
  OfflinePartitionsCount: 0,
  ActiveControllerCount: 1,
};
const WITHOUT_BROKER_2 = {
  ...HEALTHY,
  UnderReplicatedPartitions: 2,
  UnderMinIsrPartitionCount: 1,
  OfflinePartitionsCount: 1,
};
const metricsBecome = (kafka, metrics) => kafka.waitFor(async () => expect(await kafka.metrics()).toEqual(metrics));

test('a broker that crashes shows in the metrics, and an append waits for its successor', async ({ kafka }) => {
  const [broker, lenient] = [kafka.broker(2), kafka.topic('lenient')];
  expect(await kafka.metrics()).toEqual(HEALTHY);
  await kafka.topic('single').append({ key: 'kept', value: '' });
  await lenient.append({ key: 'a', value: '' });

  await broker.crash();
  await lenient.append({ key: 'b', value: '' });
  await metricsBecome(kafka, WITHOUT_BROKER_2);
  expect(await lenient.partition(0).describe()).toMatchObject({ leader: 1, isr: [1], logEndOffsets: { 1: 2 } });
  expect(await kafka.topic('single').partition(0).describe()).toMatchObject({ leader: null, highWatermark: -1 });
  await expect(broker.stop()).rejects.toThrow('Broker 2 is already down');

  await broker.restart();
  await metricsBecome(kafka, HEALTHY);
  expect(await keysOf(lenient)).toEqual(['a', 'b']);
  await expect(kafka.topic('single')).toHaveRecords([{ key: 'kept' }]);
  await expect(broker.restart()).rejects.toThrow('Broker 2 is running');
});

test('a broker that is down refuses connections, and comes back at its address', async ({ kafka, raw }) => {
  const { address } = kafka.broker(2);
  await kafka.broker(2).stop();
  await expect(raw.connect(2)).rejects.toMatchObject({ code: 'ECONNREFUSED' });

  await kafka.broker(2).restart();
  expect(kafka.broker(2).address).toBe(address);
  expect(await (await raw.connect(2)).call('ApiVersions', {}, 0)).toMatchObject({ errorCode: 0 });
  await metricsBecome(kafka, HEALTHY);
});

test('an isolated broker is not believed until it is healed', async ({ kafka }) => {
  await kafka.broker(2).isolate();
  await metricsBecome(kafka, WITHOUT_BROKER_2);
  await kafka.broker(2).heal();
  await metricsBecome(kafka, HEALTHY);
});

test("a group's offsets follow its coordinator", async ({ kafka }) => {
  const [group, offsetsLog] = [kafka.group('billing'), kafka.topic('__consumer_offsets').partition(0)];
  await group.setOffsets({ strict: { 0: 7 } });
  const { leader } = await offsetsLog.describe();
  await group.moveCoordinator();
  expect((await offsetsLog.describe()).leader).toBe(3 - leader);
  expect(await group.offsets()).toEqual({ strict: { 0: 7 } });
});

test('partitions serve while the controller is down', async ({ kafka }) => {
  await kafka.controller.stop();
  expect(await kafka.metrics()).toEqual({ ...HEALTHY, ActiveControllerCount: 0 });
  await kafka.topic('strict').append({ key: 'a', value: '' });
  expect(await keysOf(kafka.topic('strict'))).toEqual(['a']);
  await kafka.controller.restart();
  await metricsBecome(kafka, HEALTHY);
});

test('a controlled shutdown hands leadership over', async ({ kafka }) => {
  const partition = kafka.topic('lenient').partition(0);
  await partition.moveLeader(2);
  await kafka.broker(2).stop();
  expect(await partition.describe()).toMatchObject({ leader: 1 });
  expect(kafka.history().findLast(({ type }) => type === 'machine')).toMatchObject({ machine: 2, change: 'stopped' });
  await kafka.broker(2).restart();
});
