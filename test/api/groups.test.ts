import { once } from 'node:events';
import { connect } from 'node:net';
import { Kafka as KafkaJS, logLevel } from 'kafkajs';
import { test as base, describe, expect } from 'vitest';
import { alterConfigs, describeConfigs, GROUP, SET } from '../../specs/support/configs.js';
import { describeConsumers, RawConsumer, reading, settled } from '../../specs/support/consumer-groups.js';
import { RawGroup } from '../../specs/support/groups.js';
import { RawClient } from '../../specs/support/raw-client.js';
import { startKafka } from '../../src/index.js';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../src/kafka/protocol/frames.js';

/** What only the double can show of groups: exact times, held steps, and the history. */
const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern
  start: async ({}, use) => {
    const clusters = [];
    await use(async (options) => {
      const kafka = await startKafka({ topics: { orders: {} }, now: 1_700_000_000_000, ...options });
      clusters.push(kafka);
      const raw = new RawClient(kafka);
      return { kafka, raw, group: await RawGroup.open(raw, 'billing') };
    });
    for (const kafka of clusters) await kafka.stop();
  },
});

const groupEvents = (kafka) => kafka.history().filter(({ type }) => type === 'group');

test('rebalance() works whatever sessions the brokers allow', async ({ start }) => {
  const { kafka } = await start({ config: { 'group.min.session.timeout.ms': 20_000 } });
  kafka.run(async ({ brokers }) => {
    const consumer = new KafkaJS({ brokers, logLevel: logLevel.NOTHING }).consumer({ groupId: 'strict' });
    await consumer.subscribe({ topics: ['orders'] });
    await consumer.run({ eachMessage: async () => {} });
  });
  const group = kafka.group('strict');
  await group.ready();
  await group.rebalance();
  await group.ready();
  expect(groupEvents(kafka).at(-1)).toMatchObject({ group: 'strict', state: 'Stable', generation: 2 });
});

describe('on the cluster’s clock', () => {
  test('a session lasts from the last heartbeat', async ({ start }) => {
    const { kafka, group } = await start();
    const [member] = await group.stable({ sessionTimeoutMs: 10_000 });
    await kafka.clock.advance(9900);
    expect(await member.heartbeat()).toBe('NONE');
    await kafka.clock.advance(9900);
    expect(await group.memberIds()).toEqual([member.id]);
    await kafka.clock.advance(100);
    expect(await group.memberIds()).toEqual([]);
  });

  test('the initial delay is repeated while members arrive, up to the rebalance timeout', async ({ start }) => {
    const { kafka, group } = await start({ config: { 'group.initial.rebalance.delay.ms': 3000 } });
    for (let count = 0; count < 4; count++) {
      await (await group.member({ rebalanceTimeoutMs: 7500 })).startJoin();
      await kafka.clock.advance(2200);
    }
    const [, preparing, completing] = groupEvents(kafka);
    expect(completing).toMatchObject({ state: 'CompletingRebalance', generation: 1, time: preparing.time + 7500 });
    expect(completing.members).toHaveLength(4);
  });

  test('a new member gives up its first join after five minutes', async ({ start }) => {
    const { kafka, group } = await start();
    await group.stable({ sessionTimeoutMs: 1_000_000, rebalanceTimeoutMs: 1_000_000 });
    const startedAt = kafka.clock.now();
    expect((await (await group.member()).join()).error).toBe('UNKNOWN_MEMBER_ID');
    expect(Math.round((kafka.clock.now() - startedAt) / 1000)).toBe(300);
  });

  test('offsets are kept for a week after the last member left, also across a failover', async ({ start }) => {
    const { kafka, group } = await start({ brokers: 3 });
    const [member] = await group.stable({});
    await member.commit('orders', 5);
    await member.leave();
    await kafka.clock.advance('6d');
    await kafka.group('billing').moveCoordinator();
    await kafka.clock.advance('23h');
    await group.reconnect();
    expect(await group.offsets()).toEqual({ orders: 5 });
    await kafka.clock.advance('71m');
    await group.reconnect();
    expect(await group.offsets()).toEqual({});
    expect(groupEvents(kafka).at(-1)).toMatchObject({ state: 'Dead' });
  });
});

test('the history tells each state of a group, and why', async ({ start }) => {
  const { kafka, group } = await start();
  const [{ id }] = await group.stable({ sessionTimeoutMs: 6000 });
  await kafka.clock.advance('11m');
  expect(
    groupEvents(kafka).map(({ state, generation, members, reason }) => [state, generation, members, reason]),
  ).toEqual([
    ['Empty', 0, [], undefined],
    ['PreparingRebalance', 0, [id], `${id} joined`],
    ['CompletingRebalance', 1, [id], undefined],
    ['Stable', 1, [id], undefined],
    ['PreparingRebalance', 1, [], `the session of ${id} expired`],
    ['Empty', 2, [], undefined],
    ['Dead', 2, [], 'it has no members and no offsets'],
  ]);
});

test('member ids follow the seed', async ({ start }) => {
  const firstId = async (seed) => (await (await start({ seed })).group.stable({}))[0].id;
  expect(await firstId(1)).toBe(await firstId(1));
  expect(await firstId(1)).not.toBe(await firstId(2));
});

test('a coordinator that is loading refuses all but heartbeats', async ({ start }) => {
  const { kafka, raw, group } = await start({ brokers: 3, config: { 'offsets.topic.num.partitions': 1 } });
  const [member] = await group.stable({});
  const successor = (group.connection.brokerId % 3) + 1;
  const loading = kafka.onStep('coordinator-load', { broker: successor }).hold();
  await kafka.topic('__consumer_offsets').partition(0).moveLeader(successor);
  await loading.reached();
  member.connection = group.connection = await raw.connect(successor);

  expect(await member.heartbeat({ generationId: 99 })).toBe('NONE');
  expect((await member.join()).error).toBe('COORDINATOR_LOAD_IN_PROGRESS');
  expect(await member.commit('orders', 1)).toBe('COORDINATOR_LOAD_IN_PROGRESS');
  expect(await group.offsets()).toBe('COORDINATOR_LOAD_IN_PROGRESS');
  expect((await group.connection.call('ListGroups', {})).errorCode).toBe(14);
  await loading.release();
  expect(await member.commit('orders', 1)).toBe('NONE');
});

test('an assignment that cannot be replicated is withdrawn', async ({ start }) => {
  const { kafka, group } = await start({ brokers: 3 });
  const [leader, follower] = await group.joined({}, {});
  await kafka.broker((group.connection.brokerId % 3) + 1).stallReplication();
  follower.startSync();
  expect((await leader.sync({ [follower.id]: 'all' })).error).toBe('COORDINATOR_NOT_AVAILABLE');
  expect((await follower.finishSync()).error).toBe('COORDINATOR_NOT_AVAILABLE');
  expect((await group.describe()).groupState).toBe('PreparingRebalance');
});

test('a static member whose restart cannot be replicated does not replace its predecessor', async ({ start }) => {
  const { kafka, group } = await start({ brokers: 3 });
  const [old] = await group.stable({ groupInstanceId: 'a' });
  await kafka.broker((group.connection.brokerId % 3) + 1).stallReplication();
  expect((await (await group.member({ groupInstanceId: 'a' })).join()).error).toBe('COORDINATOR_NOT_AVAILABLE');
  expect(await group.memberIds()).toEqual([old.id]);
});

test('a client in real time loses no session to the clock, even under a new coordinator', async ({ start }) => {
  const { kafka } = await start({ brokers: 3 });
  const client = new KafkaJS({ brokers: kafka.brokers, logLevel: logLevel.NOTHING });
  const consumer = client.consumer({ groupId: 'billing', heartbeatInterval: 20_000 });
  await consumer.subscribe({ topics: ['orders'] });
  await consumer.run({ eachMessage: async () => {} });
  const group = kafka.group('billing');
  const { members } = await group.describe();
  expect(members).toHaveLength(1);

  await group.moveCoordinator();
  await kafka.clock.advance('1h');
  expect(await group.describe()).toMatchObject({ state: 'Stable', members });
  await consumer.disconnect();
});

describe('rebalance({ leader })', () => {
  test('lets the chosen member make the assignment', async ({ start }) => {
    const { kafka, group } = await start();
    const [former, chosen] = await group.stable({}, {});
    await kafka.group('billing').rebalance({ leader: chosen.id });
    expect(await former.heartbeat()).toBe('REBALANCE_IN_PROGRESS');
    await former.startJoin();
    expect((await chosen.join()).members).toHaveLength(2);
    expect(await former.finishJoin()).toMatchObject({ leader: chosen.id, members: [] });
    await chosen.sync();
    expect(await kafka.group('billing').describe()).toMatchObject({ state: 'Stable', leader: chosen.id });
  });

  test('refuses a stranger, and a group that has no leader', async ({ start }) => {
    const { kafka, group } = await start();
    const [member] = await group.stable({});
    const rebalance = (leader) => kafka.group('billing').rebalance({ leader });
    await expect(rebalance('stranger')).rejects.toThrow(`has no member "stranger". It has ${member.id}.`);
    await expect(rebalance(1)).rejects.toThrow('Invalid option "leader"');
    await member.leave();
    const [consumer] = await settled(group, reading('orders'));
    await expect(rebalance(consumer.id)).rejects.toThrow('only a classic group has a leader');
  });
});

describe('a consumer group', () => {
  /** Joins from outside any process, and so in real time. */
  async function joinInRealTime(kafka, memberId) {
    const [host, port] = kafka.brokers[0].split(':');
    const socket = connect({ host, port: Number(port) });
    const body = {
      groupId: 'billing',
      memberId,
      rebalanceTimeoutMs: 60_000,
      topicPartitions: [],
      ...reading('orders'),
    };
    socket.write(encodeRequest(createRequest('ConsumerGroupHeartbeat', body, { version: 1 })));
    const [frame] = await once(socket, 'data');
    return { ...decodeResponse('ConsumerGroupHeartbeat', 1, frame).body, socket: socket.on('error', () => {}) };
  }

  test('gets a new assignment at most once a second', async ({ start }) => {
    const { kafka, group } = await start();
    await settled(group, reading('orders'));
    const second = await RawConsumer.open(group, reading('orders'));
    await kafka.clock.advance(900);
    expect((await second.join()).memberEpoch).toBe(2);
    await kafka.clock.advance(100);
    expect((await second.heartbeat()).memberEpoch).toBe(3);
  });

  test('makes no client in real time wait for a clock that stands still', async ({ start }) => {
    const { kafka } = await start();
    expect(await joinInRealTime(kafka, 'first')).toMatchObject({ memberEpoch: 2, heartbeatIntervalMs: 100 });
    expect(await joinInRealTime(kafka, 'second')).toMatchObject({ memberEpoch: 3 });
  });

  test('shows the times of such a client as its defaults, until that has gone', async ({ start }) => {
    const { kafka, group } = await start();
    const key = 'consumer.heartbeat.interval.ms';
    const interval = async (id = 'billing') => (await describeConfigs(group.connection, GROUP, id)).configs[key].value;
    const { socket } = await joinInRealTime(kafka, 'first');
    expect([await interval(), await interval('other')]).toEqual(['100', '5000']);

    const alter = (...change) => alterConfigs(group.connection, GROUP, 'billing', [[SET, ...change]]);
    expect(await alter(key, '100')).toBe('INVALID_CONFIG');
    expect(await alter('consumer.session.timeout.ms', '50000')).toBe('NONE');
    socket.destroy();
    await kafka.until(async () => (await interval()) === '5000');
  });

  test('tells such a client the heartbeat interval where one was set', async ({ start }) => {
    const { kafka } = await start({ config: { 'group.consumer.heartbeat.interval.ms': 5000 } });
    expect((await joinInRealTime(kafka, 'first')).heartbeatIntervalMs).toBe(5000);
  });

  test('is described without a join that is not replicated', async ({ start }) => {
    const { kafka, group } = await start({ brokers: 3 });
    await settled(group, reading('orders'));
    const follower = kafka.broker((group.connection.brokerId % 3) + 1);
    await follower.stallReplication();
    expect((await (await RawConsumer.open(group, reading('orders'))).join()).error).toBe('COORDINATOR_NOT_AVAILABLE');
    expect((await describeConsumers(group)).members).toHaveLength(1);
    await follower.heal();
    expect((await describeConsumers(group)).members).toHaveLength(2);
  });

  test('loses its offsets a week after they were committed, once it is empty', async ({ start }) => {
    const { kafka, group } = await start();
    const [consumer] = await settled(group, reading('orders'));
    await consumer.commit('orders', 5);
    await kafka.clock.advance('167h');
    await group.reconnect();
    expect(await group.offsets()).toEqual({ orders: 5 });
    await kafka.clock.advance('71m');
    await group.reconnect();
    expect((await describeConsumers(group)).error).toBe('GROUP_ID_NOT_FOUND');
    expect(await group.offsets()).toEqual({});
  });

  test('uses the broker’s first assignor', async ({ start }) => {
    const { group } = await start({ config: { 'group.consumer.assignors': 'range' } });
    const [consumer] = await settled(group, reading('orders'));
    expect((await describeConsumers(group)).assignorName).toBe('range');
    expect((await consumer.heartbeat({ serverAssignor: 'uniform' })).error).toBe('UNSUPPORTED_ASSIGNOR');
  });

  test.for([
    [{ config: { 'group.coordinator.rebalance.protocols': 'classic' } }],
    [{ features: { 'group.version': 0 } }],
  ])('cannot be joined with %j', async ([options], { start }) => {
    const { group } = await start(options);
    expect((await (await RawConsumer.open(group, reading('orders'))).join()).error).toBe('UNSUPPORTED_VERSION');
    expect((await describeConsumers(group)).error).toBe('UNSUPPORTED_VERSION');
  });

  test.for([
    [
      { 'group.consumer.session.timeout.ms': 6000 },
      /is 6000, but .* "group.consumer.min.session.timeout.ms" \(45000\)/,
    ],
    [{ 'group.consumer.heartbeat.interval.ms': 20_000 }, /"group.consumer.max.heartbeat.interval.ms" \(15000\)/],
    [{ 'group.consumer.session.timeout.ms': 5000, 'group.consumer.min.session.timeout.ms': 1 }, /must be less than/],
    [{ 'group.consumer.assignors': 'com.example.Mine' }, /only uniform and range/],
  ])('refuses the settings %j', async ([config, message]) => {
    await expect(startKafka({ config })).rejects.toThrow(message);
  });
});
