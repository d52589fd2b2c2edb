import { expect, test } from 'vitest';
import { buildBatch } from '../../src/kafka/protocol/records/build-batch.js';
import { compare } from './compare.js';
import { Memory } from './memory.js';
import { normalise } from './normalise.js';

const prefix = 'diff-0123456789-';

/** Each side has given out one producer id, and the sequence has run from 1000 to 2000. */
function differingFields(api, ...answers) {
  const [double, kafka] = [5, 9].map((producerId, index) => {
    const side = { now: () => 2000, address: { host: 'here', port: index } };
    const memory = new Memory(side, { prefix, startedAt: 1000, brokerId: 1 });
    memory.learn({ api: 'InitProducerId', answer: { errorCode: 0, producerId } });
    return normalise(answers[index], api, memory);
  });
  return compare(double, kafka, api).map(({ field }) => field);
}

const groups = (...ids) => ({ groups: ids.map((groupId) => ({ groupId })) });
const fetched = (producerId, value) => ({
  records: [buildBatch([{ timestamp: 1, value: Buffer.from(value) }], { producerId }).bytes],
});

test.for([
  ['the wording of a message', 'EndTxn', { errorMessage: 'One.' }, { errorMessage: 'Two.' }],
  ['the id that each side gave out', 'EndTxn', { producerId: 5 }, { producerId: 9 }],
  ['that id inside a batch', 'Fetch', fetched(5, 'a'), fetched(9, 'a')],
  ['a time during the sequence', 'ListOffsets', { timestamp: 1000 }, { timestamp: 2000 }],
  ["each side's own address", 'FindCoordinator', { host: 'here', port: 0 }, { host: 'here', port: 1 }],
  ['the order of a hash table', 'ListGroups', groups('a', 'b'), groups('b', 'a')],
  ["another sequence's group", 'ListGroups', groups(), groups('diff-aaaaaaaaaa-group')],
])('overlooks %s', ([, api, double, kafka]) => {
  expect(differingFields(api, double, kafka)).toEqual([]);
});

test.for([
  ['a null message from an empty one', 'EndTxn', { errorMessage: null }, { errorMessage: '' }],
  ['an empty message from a present one', 'EndTxn', { errorMessage: '' }, { errorMessage: 'Why.' }],
  ['an id that was given out from one that was not', 'EndTxn', { producerId: 5 }, { producerId: 5 }],
  ['a time during the sequence from one before', 'ListOffsets', { timestamp: 1000 }, { timestamp: 999 }],
  ['a time during the sequence from one after', 'ListOffsets', { timestamp: 2000 }, { timestamp: 2001 }],
  ['the right address from another', 'FindCoordinator', { host: 'here', port: 0 }, { host: 'here', port: 0 }],
  ['one record from another', 'Fetch', fetched(5, 'a'), fetched(9, 'b')],
  ['null records from none', 'Fetch', { records: null }, { records: [] }],
  [
    "the orders of a fetch's topics",
    'Fetch',
    { responses: [{ topic: 'a' }, { topic: 'b' }] },
    { responses: [{ topic: 'b' }, { topic: 'a' }] },
  ],
  ['an item from a repeated one', 'ListGroups', groups('a'), groups('a', 'a')],
  ["a list with this sequence's group from one without", 'ListGroups', groups(), groups(`${prefix}group`)],
])('tells %s', ([, api, double, kafka]) => {
  expect(differingFields(api, double, kafka)).not.toEqual([]);
});
