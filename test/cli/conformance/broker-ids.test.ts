import { expect, test } from 'vitest';
import { convertIds, numbering } from '../../../specs/support/service/broker-ids.js';
import { createRequest, createResponse } from '../../../src/kafka/protocol/apis.js';

const { toSpec, toActual } = numbering([0, 1, 2]);
const answer = (api, version, body) =>
  convertIds('response', createResponse({ api, version, correlationId: 0 }, body), toSpec).body;

test.for([[[0, 1, 2]], [[1, 2, 3]], [[7]], [[2, 5, 9, 11]]])('%j become 1, 2, 3…, and no two numbers meet', ([ids]) => {
  const pairs = numbering(ids);
  const numbers = Array.from({ length: 14 }, (_, index) => index - 1);
  expect(ids.map(pairs.toSpec)).toEqual([1, 2, 3, 4].slice(0, ids.length));
  expect(numbers.map(pairs.toSpec).map(pairs.toActual)).toEqual(numbers);
  expect(pairs.toSpec(-1)).toBe(-1);
});

test('ids are converted at any depth, and other numbers are not', () => {
  const partitions = [{ partitionIndex: 0, leaderId: 0, leaderEpoch: 0, replicaNodes: [0, 2], isrNodes: [2] }];
  expect(answer('Metadata', 12, { controllerId: 1, brokers: [{ nodeId: 0 }], topics: [{ partitions }] })).toMatchObject(
    {
      controllerId: 2,
      brokers: [{ nodeId: 1 }],
      topics: [
        { partitions: [{ partitionIndex: 0, leaderId: 1, leaderEpoch: 0, replicaNodes: [1, 3], isrNodes: [3] }] },
      ],
    },
  );
});

test('a field that the version lacks, or that means "none", keeps its 0', () => {
  expect(answer('FindCoordinator', 4, { coordinators: [{ nodeId: 0 }] })).toMatchObject({
    nodeId: 0,
    coordinators: [{ nodeId: 1 }],
  });
  const { responses } = answer('ShareFetch', 1, { responses: [{ partitions: [{}] }] });
  expect(responses[0].partitions[0].currentLeader.leaderId).toBe(0);
});

test("a broker's settings go by its number, and a topic that is named like one does not", () => {
  const resources = [4, 8, 2].map((resourceType) => ({ resourceType, resourceName: '1' }));
  const { body } = convertIds('request', createRequest('DescribeConfigs', { resources }), toActual);
  expect(body.resources.map(({ resourceName }) => resourceName)).toEqual(['0', '0', '1']);

  const configs = ['node.id', 'num.partitions'].map((name) => ({ name, value: '1' }));
  const [result] = answer('DescribeConfigs', 4, { results: [{ resourceType: 4, resourceName: '1', configs }] }).results;
  expect([result.resourceName, ...result.configs.map(({ value }) => value)]).toEqual(['2', '2', '1']);
});
