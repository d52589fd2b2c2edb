import { expect } from 'vitest';
import {
  configureStreams,
  describeStreams,
  RawThread,
  settled,
  test,
  topologyOf,
} from '../../../../../specs/support/streams.js';

// Kafka does the same. These are no specs, since each must act before a deadline, which a busy machine could miss.

const WITH_ENDPOINT = { userEndpoint: { host: 'app', port: 1 } };

test('a heartbeat that fails on an endpoint still renews the session', async ({ kafka, group, app }) => {
  const { topic, profile } = await app(1);
  const [thread] = await settled(group, { ...profile, ...WITH_ENDPOINT });
  await kafka.topic(topic).delete();
  await kafka.clock.advance(20_000);
  expect((await thread.heartbeat({ endpointInformationEpoch: -1 })).error).toBe('UNKNOWN_SERVER_ERROR');
  await kafka.clock.advance(28_000);
  expect((await describeStreams(group)).members).toHaveLength(1);
});

test('a join that fails on an endpoint still starts the initial delay', async ({ kafka, group, app, name }) => {
  const { profile } = await app(1);
  await configureStreams(group, { 'initial.rebalance.delay.ms': 100_000 });
  const topology = topologyOf({ sourceTopics: [name('missing')] });
  expect((await new RawThread(group, { topology, ...WITH_ENDPOINT }).join()).error).toBe('UNKNOWN_SERVER_ERROR');
  await kafka.clock.advance(70_000);
  const thread = new RawThread(group, profile);
  expect(Object.keys((await thread.join()).statuses)).toEqual(['ASSIGNMENT_DELAYED']);
  await kafka.clock.advance(30_000);
  expect((await thread.heartbeat()).statuses).toEqual({});
});
