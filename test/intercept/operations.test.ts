import { expect, test } from 'vitest';
import { KafkaOperation } from '../../src/intercept/kafka/operation.js';
import { FetchSessions } from '../../src/intercept/kafka/parts/fetch-sessions.js';
import { RegistryCall } from '../../src/intercept/registry/operation.js';
import { createRequest } from '../../src/kafka/protocol/apis.js';

const kafka = (api, body = {}) =>
  new KafkaOperation({ process: 'billing', broker: 2 }, createRequest(api, body), new FetchSessions(() => undefined));
const http = (method) => new RegistryCall(undefined, { method, path: '/subjects/a', process: 'billing' }, {});

test('a Kafka operation describes itself', () => {
  const commit = kafka('OffsetCommit', { groupId: 'orders' });
  expect([commit.label, commit.description]).toEqual([
    'OffsetCommit for orders',
    'OffsetCommit from billing to broker 2',
  ]);
});

test('a Kafka operation says whether it writes', () => {
  const writes = ['Produce', 'OffsetCommit', 'JoinGroup', 'EndTxn', 'ShareFetch', 'CreateTopics'];
  const reads = ['Fetch', 'OffsetFetch', 'Metadata', 'ListOffsets', 'DescribeGroups', 'ConsumerGroupDescribe'];
  expect([...writes, ...reads].filter((api) => kafka(api).writes)).toEqual(writes);
});

test('a Produce has transient errors only where it is answered', () => {
  const errors = (acks) => ['before', 'after'].map((phase) => kafka('Produce', { acks }).transientErrors(phase));
  expect(errors(-1)).toEqual([['NOT_LEADER_OR_FOLLOWER'], ['REQUEST_TIMED_OUT']]);
  expect(errors(0)).toEqual([[], []]);
});

test('an HTTP operation describes itself, and says whether it writes', () => {
  expect([http('POST').label, http('POST').description]).toEqual(['POST /subjects/a', 'POST /subjects/a from billing']);
  expect(['GET', 'HEAD', 'POST', 'PUT', 'DELETE'].filter((method) => http(method).writes)).toEqual([
    'POST',
    'PUT',
    'DELETE',
  ]);
});

test('an HTTP operation can answer with each of its transient errors', () => {
  const call = http('POST');
  const statuses = [];
  const channel = { respond: ({ status }) => statuses.push(status) };
  for (const phase of ['before', 'after']) {
    for (const error of call.transientErrors(phase)) call.fail({ error }, { phase, channel });
  }
  expect(statuses).toEqual([503, 429, 504]);
});
