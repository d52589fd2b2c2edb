import { describe, expect, test, vi } from 'vitest';
import { errorAnswer, failureObstacle } from '../../../../src/intercept/kafka/failing/error-answer.js';
import { failRequest, failResponse } from '../../../../src/intercept/kafka/failing/fail.js';
import { partsOf, scopeKeysOf } from '../../../../src/intercept/kafka/parts/parts.js';
import { createRequest, createResponse } from '../../../../src/kafka/protocol/apis.js';
import { Errors } from '../../../../src/kafka/protocol/error-codes.js';
import { decodeRequest, decodeResponse, encodeRequest, encodeResponse } from '../../../../src/kafka/protocol/frames.js';
import { everyVersion, sampleRequest, topicNames } from '../support/sample-request.js';

const failureOf = (request, error, scope = {}) => ({ error, scope, parts: partsOf(request, topicNames), topicNames });
const overTheWire = (response) =>
  decodeResponse(response.api, response.version, Buffer.concat(encodeResponse(response))).body;

/** Fails a request in front of a broker that answers all it is asked with NONE, or with `answer`. */
function run(request, error, scope, answer) {
  const seen = {};
  failRequest(
    request,
    {
      forward(rest, applied) {
        seen.forwarded = decodeRequest(encodeRequest(rest));
        applied(answer ? createResponse(rest, answer) : succeed(rest, scope));
      },
      respond: (response) => Object.assign(seen, { body: overTheWire(response) }),
      disconnect: (reason) => Object.assign(seen, { disconnected: reason }),
    },
    failureOf(request, error, scope),
  );
  return seen;
}

/** An answer with an item for each part, as deep as the errors of `scope` go. */
function succeed(request, scope) {
  let response = createResponse(request, {});
  for (const part of partsOf(request, topicNames)) {
    const own = Object.fromEntries(Object.keys(scope).map((key) => [key, part[key]]));
    response = errorAnswer(request, failureOf(request, 'NONE', own), response);
  }
  return response;
}

/** Every error code in a body that is not NONE. */
function errorsIn(value) {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    /errorCode$/i.test(key) && inner ? [inner] : errorsIn(inner),
  );
}

describe('for every API and version', () => {
  const labelled = ({ api, version }) => `${api} v${version}`;

  test('the answer carries the error, and survives the wire', () => {
    const without = [];
    for (const { api, version } of everyVersion) {
      const request = sampleRequest(api, version);
      if (failureObstacle(request, failureOf(request, 'REQUEST_TIMED_OUT'))) without.push(labelled(request));
      else {
        const { body } = run(request, 'REQUEST_TIMED_OUT', {}, {});
        expect(new Set(errorsIn(body)), labelled(request)).toEqual(new Set([Errors.REQUEST_TIMED_OUT]));
      }
    }
    expect(without).toEqual(['DescribeLogDirs v1', 'DescribeLogDirs v2']);
  });

  /** These name topics, but can only fail as a whole. */
  const indivisible = ['DescribeLogDirs', 'ListPartitionReassignments', 'ConsumerGroupHeartbeat'];

  test.each([{ topic: 'b' }, { topic: 'b', partition: 1 }])('%o fails alone, and the rest is applied', (scope) => {
    const versions = everyVersion.filter(({ api }) => Object.keys(scope).every((key) => scopeKeysOf(api).has(key)));
    expect(versions.length).toBeGreaterThan(100);
    for (const { api, version } of versions.filter(({ api }) => !indivisible.includes(api))) {
      const request = sampleRequest(api, version);
      const isMeant = (part) => part.topic === 'b' && (scope.partition === undefined || part.partition === 1);
      const parts = partsOf(request, topicNames);
      const { forwarded, body } = run(request, 'KAFKA_STORAGE_ERROR', scope);

      const names = (list) => list.map(({ group, topic, partition }) => [group, topic, partition]);
      const expected = api === 'Fetch' ? parts : parts.filter((part) => !isMeant(part));
      expect(names(partsOf(forwarded, topicNames)), labelled(request)).toEqual(names(expected));
      expect(new Set(errorsIn(body)), labelled(request)).toEqual(new Set([Errors.KAFKA_STORAGE_ERROR]));
      expect(body.errorCode ?? 0, labelled(request)).toBe(0);
    }
  });
});

// The values are those of the error answers that Kafka 4.3.1's request classes build.
test.each([
  ['Produce', 13, (body) => body.responses[0].partitionResponses[0], { baseOffset: -1, logStartOffset: -1 }],
  ['Fetch', 12, (body) => body.responses[0].partitions[0], { highWatermark: -1, lastStableOffset: -1, records: [] }],
  ['ListOffsets', 9, (body) => body.topics[0].partitions[0], { offset: -1, timestamp: -1 }],
  ['OffsetFetch', 1, (body) => body.topics[0].partitions[0], { committedOffset: -1, metadata: '' }],
  ['OffsetFetch', 7, (body) => body, { topics: [] }],
  ['OffsetFetch', 9, (body) => body.groups[1], { groupId: 'b', topics: [] }],
  ['FindCoordinator', 3, (body) => body, { nodeId: -1, host: '', port: -1 }],
  ['FindCoordinator', 6, (body) => body.coordinators[1], { key: 'b', nodeId: -1, port: -1 }],
  ['JoinGroup', 6, (body) => body, { generationId: -1, protocolName: '' }],
  ['JoinGroup', 7, (body) => body, { generationId: -1, protocolName: null }],
  ['InitProducerId', 5, (body) => body, { producerId: -1, producerEpoch: -1 }],
  ['DeleteRecords', 2, (body) => body.topics[0].partitions[0], { lowWatermark: -1 }],
  ['CreateTopics', 7, (body) => body.topics[1], { name: 'b', errorMessage: null, numPartitions: -1 }],
  ['DescribeConfigs', 4, (body) => body.results[1], { resourceType: 2, resourceName: 'b' }],
  ['CreateAcls', 3, (body) => body.results[1], {}],
  ['AlterUserScramCredentials', 0, (body) => body.results[1], { user: 'b' }],
])("%s v%i looks as Kafka's own", (api, version, pick, fields) => {
  const { body } = run(sampleRequest(api, version), 'REQUEST_TIMED_OUT', {}, {});
  expect(pick(body)).toMatchObject({ errorCode: Errors.REQUEST_TIMED_OUT, ...fields });
});

test('an error about partitions goes to them, though the response has a field further out', () => {
  const [group] = run(sampleRequest('OffsetFetch', 9), 'UNSTABLE_OFFSET_COMMIT', {}).body.groups;
  expect(group.errorCode).toBe(Errors.NONE);
  expect(errorsIn(group)).toEqual(Array(4).fill(Errors.UNSTABLE_OFFSET_COMMIT));
});

test('an error about a fetch session goes to the response as a whole, in versions that have sessions', () => {
  expect(run(sampleRequest('Fetch', 12), 'FETCH_SESSION_ID_NOT_FOUND', {})).toEqual({
    body: expect.objectContaining({ errorCode: Errors.FETCH_SESSION_ID_NOT_FOUND, responses: [] }),
  });
  const old = sampleRequest('Fetch', 6);
  expect(failureObstacle(old, failureOf(old, 'FETCH_SESSION_ID_NOT_FOUND'))).toMatch('version 6 has no field');
});

test('one group of several fails alone', () => {
  const { forwarded, body } = run(sampleRequest('FindCoordinator', 6), 'COORDINATOR_NOT_AVAILABLE', { group: 'b' });
  expect(forwarded.body.coordinatorKeys).toEqual(['a']);
  expect(body.coordinators).toMatchObject([
    { key: 'a', errorCode: Errors.NONE },
    { key: 'b', errorCode: Errors.COORDINATOR_NOT_AVAILABLE },
  ]);
});

test('a failed Metadata still lists the brokers, and creates no topic', () => {
  const request = createRequest('Metadata', { topics: [{ name: 'a' }] });
  const { forwarded, body } = run(request, 'LEADER_NOT_AVAILABLE', {}, { brokers: [{ nodeId: 1 }] });
  expect(forwarded.body.topics).toEqual([]);
  expect(body).toMatchObject({
    errorCode: Errors.NONE,
    brokers: [{ nodeId: 1 }],
    topics: [{ name: 'a', errorCode: Errors.LEADER_NOT_AVAILABLE }],
  });
});

test('a Metadata request for all topics has none to fail', () => {
  const request = createRequest('Metadata', { topics: null });
  expect(failureObstacle(request, failureOf(request, 'LEADER_NOT_AVAILABLE'))).toMatch('names nothing');
});

test("failing a response replaces the failed part, and leaves the broker's own answer as it was", () => {
  const request = sampleRequest('Produce', 9);
  const partitionResponses = [0, 1].map((index) => ({ index, baseOffset: 7, logStartOffset: 0 }));
  const applied = createResponse(request, { responses: ['a', 'b'].map((name) => ({ name, partitionResponses })) });
  const before = structuredClone(applied);
  const passage = { respond: vi.fn() };
  failResponse(request, applied, passage, failureOf(request, 'REQUEST_TIMED_OUT', { topic: 'a', partition: 1 }));
  const body = overTheWire(passage.respond.mock.lastCall[0]);
  expect(body.responses.map((topic) => topic.partitionResponses.map(({ baseOffset }) => baseOffset))).toEqual([
    [7, -1],
    [7, 7],
  ]);
  expect(applied).toEqual(before);
});
