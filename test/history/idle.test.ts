import { expect, test } from 'vitest';
import { describeRequest } from '../../src/history/describe-request.js';
import { isIdle } from '../../src/history/idle.js';
import { API_NAMES, createRequest, createResponse } from '../../src/kafka/protocol/apis.js';
import { Errors } from '../../src/kafka/protocol/error-codes.js';
import { batchOf, Script } from './support/script.js';

const fetched = (partition) => ({ responses: [{ partitions: [partition] }] });

test.each([
  [true, 'ApiVersions', {}, { errorCode: Errors.UNSUPPORTED_VERSION }],
  [true, 'Heartbeat', {}, {}],
  [false, 'Heartbeat', {}, { errorCode: Errors.REBALANCE_IN_PROGRESS }],
  [true, 'Fetch', {}, fetched({ records: [] })],
  [false, 'Fetch', {}, fetched({ records: [batchOf(['a'])] })],
  [false, 'Fetch', {}, fetched({ errorCode: Errors.OFFSET_OUT_OF_RANGE })],
  [true, 'ConsumerGroupHeartbeat', { memberEpoch: 2 }, {}],
  [false, 'ConsumerGroupHeartbeat', { memberEpoch: 2 }, { assignment: {} }],
  [false, 'ConsumerGroupHeartbeat', { memberEpoch: -1 }, {}],
  [false, 'Produce', {}, {}],
])('idle is %s for %s, case %#', (expected, api, draft, answer) => {
  const request = createRequest(api, draft);
  expect(isIdle(request, createResponse(request, answer))).toBe(expected);
});

test.each([
  ['Produce', { topicData: [{ topicId: 'id' }] }, 'Produce to invoices'],
  ['Fetch', { topics: [{ topicId: 'id' }] }, 'Fetch from invoices'],
  ['OffsetCommit', { groupId: 'bill\ning' }, 'OffsetCommit for bill\\ning'],
  ['EndTxn', { transactionalId: 'tx' }, 'EndTxn for tx'],
  ['InitProducerId', { transactionalId: null }, 'InitProducerId'],
])('%s is described in a few words', (api, draft, words) => {
  expect(describeRequest(createRequest(api, draft), () => 'invoices')).toBe(words);
});

test.each(API_NAMES)('%s has events and a line, or is counted', (api) => {
  const script = new Script();
  script.connect().call(api, {});
  expect(script.history.events().at(-1)).toMatchObject({ type: 'response', api });
  expect(script.history.timeline()).toContain(api);
});
