import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RawGroup } from '../../specs/support/groups.js';
import { RawClient } from '../../specs/support/raw-client.js';
import { describeStreams, RawThread, settled, topologyOf } from '../../specs/support/streams.js';
import { startKafka } from '../../src/index.js';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../src/kafka/protocol/frames.js';

// What only the double can show of streams groups: exact times, clients in real time, and settings that it refuses.

const profile = { topology: topologyOf({ sourceTopics: ['orders'] }) };

async function start(options) {
  const kafka = await startKafka({ topics: { orders: {} }, ...options });
  onTestFinished(() => kafka.stop());
  return { kafka, group: await RawGroup.open(new RawClient(kafka), 'billing') };
}

async function joinInRealTime(kafka, memberId) {
  const [host, port] = kafka.brokers[0].split(':');
  const socket = connect({ host, port: Number(port) });
  const tasks = { activeTasks: [], standbyTasks: [], warmupTasks: [] };
  const body = { groupId: 'billing', memberId, rebalanceTimeoutMs: 60_000, ...tasks, ...profile };
  socket.write(encodeRequest(createRequest('StreamsGroupHeartbeat', body, { version: 0 })));
  const [frame] = await once(socket, 'data');
  socket.destroy();
  return decodeResponse('StreamsGroupHeartbeat', 0, frame).body;
}

describe('a streams group', () => {
  test('waits three seconds for more members, and gives each a session of 45', async () => {
    const { kafka, group } = await start();
    const thread = new RawThread(group, profile);
    const stateAfter = async (ms) => {
      await kafka.clock.advance(ms);
      return (await describeStreams(group)).groupState;
    };
    await thread.join();
    await thread.heartbeat();
    expect([await stateAfter(2900), await stateAfter(100)]).toEqual(['Assigning', 'Reconciling']);
    await thread.heartbeat();
    expect([await stateAfter(44_900), await stateAfter(100)]).toEqual(['Stable', 'Empty']);
  });

  test('makes no client in real time wait for a clock that stands still', async () => {
    const { kafka } = await start();
    expect(await joinInRealTime(kafka, 'first')).toMatchObject({
      memberEpoch: 2,
      heartbeatIntervalMs: 100,
      status: [],
    });
    expect(await joinInRealTime(kafka, 'second')).toMatchObject({ memberEpoch: 3, status: [] });
  });

  test('gives such a client the delay and the interval that were set', async () => {
    const config = { 'group.streams.initial.rebalance.delay.ms': 3000, 'group.streams.heartbeat.interval.ms': 5000 };
    const { kafka } = await start({ config });
    expect(await joinInRealTime(kafka, 'first')).toMatchObject({ memberEpoch: 1, heartbeatIntervalMs: 5000 });
  });

  test('shows in the timeline what it waits for', async () => {
    const { kafka, group } = await start({ topics: {}, config: { 'group.streams.initial.rebalance.delay.ms': 0 } });
    await new RawThread(group, profile).join();
    await expect(kafka.group('billing').ready({ timeout: '1s' })).rejects.toThrow('is NotReady, with 1 member');
    expect(kafka.timeline()).toContain('join -> epoch 2, no active tasks, "Source topics orders are missing."');
  });

  test('is stable for its handle where consumer groups are turned off', async () => {
    const { kafka, group } = await start({ config: { 'group.coordinator.rebalance.protocols': 'classic,streams' } });
    await settled(group, profile);
    expect((await kafka.group('billing').describe()).state).toBe('Stable');
  });

  test.for([
    { config: { 'group.coordinator.rebalance.protocols': 'classic,consumer' } },
    { features: { 'streams.version': 0 } },
  ])('cannot be joined with %j', async (options) => {
    const { kafka, group } = await start(options);
    expect((await new RawThread(group, profile).join()).error).toBe('UNSUPPORTED_VERSION');
    expect((await describeStreams(group)).error).toBe('UNSUPPORTED_VERSION');
    expect((await kafka.group('billing').describe()).state).toBe('Dead');
  });

  test.for([
    [{ 'group.streams.session.timeout.ms': 6000 }, /is 6000, but .* "group.streams.min.session.timeout.ms" \(45000\)/],
    [{ 'group.streams.num.standby.replicas': 3 }, /must not exceed "group.streams.max.standby.replicas" \(2\)/],
    [{ 'group.streams.session.timeout.ms': 5000, 'group.streams.min.session.timeout.ms': 1 }, /must be less than/],
  ])('refuses the settings %j', async ([config, message]) => {
    await expect(startKafka({ config })).rejects.toThrow(message);
  });
});
