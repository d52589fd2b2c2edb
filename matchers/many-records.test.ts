import fc from 'fast-check';
import { startKafka } from 'kafka-double';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Random } from '../src/base/random.js';
import { plainContext } from './runners/support/plain-context.js';
import { groupBy, indices } from './support/collections.js';
import { ExpectationIndex } from './support/expectation-index.js';
import { RecordComparer } from './support/expected-record.js';
import { isInterleaving } from './support/interleaving.js';
import { pairUp } from './support/pairing.js';
import { toContainRecords } from './to-contain-records.js';
import { toHaveRecords } from './to-have-records.js';

const byPartition = (records) => [...groupBy(records, ({ partition }) => partition).values()];

function shuffled(list) {
  const random = new Random(1);
  return list
    .map((item) => [random.next(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

/** The partitions in a random interleaving. */
function reinterleaved(records) {
  const rests = groupBy(records.toReversed(), ({ partition }) => partition);
  return shuffled(records).map(({ partition }) => rests.get(partition).pop());
}

describe('the index and the searches agree with trying everything', () => {
  const comparer = new RecordComparer(plainContext(false), {});
  const text = fc.constantFrom('a', 'b', '1', '"a"', '{"n":1}', '{"n":2}', '{"n":1,"m":[1]}');
  const record = fc.record({
    partition: fc.nat(3),
    key: fc.constantFrom('a', '1'),
    value: text,
    id: fc.constantFrom('x', 'y'),
  });
  const loosenings = [
    () => ({}),
    ({ key }) => ({ key }),
    ({ value }) => ({ value }),
    ({ value }) => ({ value }),
    ({ partition, value }) => ({ partition, value: Buffer.from(value) }),
    ({ headers }) => ({ headers }),
    ({ key }) => expect.objectContaining({ key }),
    ({ value }) => ({ value: expect.stringContaining(value[0]) }),
    (one) => ({ value: comparer.data(one, 'value') }),
    (one) => expect.objectContaining({ value: comparer.data(one, 'value') }),
    () => ({ value: expect.objectContaining({ n: 1 }) }),
  ];
  const asRecord = ({ partition, key, value, id }, offset) => {
    const bytes = { key: Buffer.from(key), value: Buffer.from(value), headers: [['id', Buffer.from(id)]] };
    return { partition, offset, timestamp: 0, key, value, headers: { id }, bytes };
  };
  const mostPairs = (records, expected) => {
    const owners = new Map();
    const place = (one, seen) =>
      records.some((candidate) => {
        if (seen.has(candidate) || !comparer.matches(candidate, one) || !seen.add(candidate)) return false;
        return (!owners.has(candidate) || place(owners.get(candidate), seen)) && owners.set(candidate, one);
      });
    return expected.filter((one) => place(one, new Set())).length;
  };
  const hasOrder = (sequences, [first, ...rest]) =>
    !first ||
    sequences.some(
      ([head, ...tail], at) => head && comparer.matches(head, first) && hasOrder(sequences.with(at, tail), rest),
    );

  test.for([
    ['any', loosenings],
    ['value', [loosenings[2]]],
    ['key', [loosenings[1]]],
  ])('for %s expectations', ([, styles]) => {
    const row = fc.tuple(record, fc.constantFrom(...styles), fc.nat(9));
    const property = fc.property(fc.array(row, { maxLength: 9, size: 'max' }), (rows) => {
      const records = rows.map(([one], offset) => asRecord(one, offset));
      const placed = rows.map(([, loosen, place], at) => [place, loosen(records[at])]);
      const expected = placed.sort(([a], [b]) => a - b).map(([, one]) => one);
      const index = new ExpectationIndex(comparer, expected);
      for (const some of [records, records.slice(2)]) {
        const paired = pairUp(some, expected.length, index.fits, index.hintsFor(some));
        expect(new Set(paired.filter((one, at) => one && index.fits(one, at))).size).toBe(mostPairs(some, expected));
      }
      const sequences = byPartition(records);
      expect(isInterleaving(sequences, expected.length, index.fits, index.hintsFor(records))).toBe(
        hasOrder(sequences, expected),
      );
      expect(records.map(index.isExpected)).toEqual(
        records.map((one) => expected.some((other) => comparer.matches(one, other))),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('comparisons grow with the number of records', () => {
  const spread = (count, valueAt, partitions = 3) =>
    indices(count).map((at) => ({ partition: at % partitions, value: valueAt(at) }));
  const distinct = (count) => spread(count, (id) => ({ id }));
  const alike = (count, partitions) => spread(count, () => 'ok', partitions);
  const values = (records) => records.map(({ value }) => ({ value }));
  const mark = (partition, value) => ({ partition, value });
  const same = (records, expect = (list) => values(reinterleaved(list))) => [records, expect(records)];
  const drawn = (count, from, partitions) => {
    const random = new Random(2);
    return spread(count, () => random.pick(from), partitions);
  };
  const pairs = (count) => spread(count - (count % 6), (at) => (at % 6 < 3 ? 'start' : 'end'));

  const CASES = {
    'distinct records': [true, (n) => same(distinct(n))],
    'alike records': [true, (n) => same(alike(n, 12))],
    'two values at random': [true, (n) => same(drawn(n, ['ok', 'retry']))],
    'a rare value among alike ones': [true, (n) => same(drawn(n, [...Array(30).fill('ok'), 'failed'], 12))],
    'alike records between marks': [true, (n) => same(spread(n, (at) => (at % 100 ? 'ok' : `mark ${at}`)))],
    'starts and ends': [true, (n) => same(pairs(n))],
    'matchers that cannot be looked up': [
      true,
      (n) =>
        same(distinct(n), (list) =>
          reinterleaved(list).map(({ value }) => ({ value: expect.stringContaining(`:${value.id}}`) })),
        ),
    ],
    'distinct records in another order': ['another order', (n) => same(distinct(n), (list) => values(shuffled(list)))],
    'a mark in the wrong place': [
      'another order',
      (n) => [[mark(0, 'done'), ...alike(n, 12)], values([...alike(n), mark(0, 'done')])],
    ],
    'marks that are too early together': [
      'another order',
      (n) => [
        [...alike(n), mark(0, 'x'), mark(1, 'y')],
        indices(n)
          .map(() => ({ value: expect.any(String) }))
          .toSpliced(n / 2, 0, { value: 'x' }, { value: 'y' }),
      ],
    ],
    'an end before its start': [
      'another order',
      (n) => same(pairs(n), (list) => values(list.toSpliced(600, 4, list[603], ...list.slice(600, 603)))),
    ],
    'only wrong records': ['first at index 0', (n) => [distinct(n), values(spread(n, (id) => ({ id: -1 - id })))]],
    'one wrong among alike ones': ['in 1 place of', (n) => [[...alike(n), mark(0, 'bad')], values(alike(n + 1))]],
    'missing records': ['They differ', (n) => [distinct(n / 2), values(shuffled(distinct(n)))]],
    'contained in any order': [
      true,
      (n) =>
        same(distinct(n), (list) => shuffled(list).map(({ value }) => ({ value: expect.objectContaining(value) }))),
      toContainRecords,
    ],
    'loose ones that must give way': [
      true,
      (n) => [
        spread(n, (at) => (at < n / 2 ? 'ok' : 'late')),
        indices(n).map((at) => ({ value: at < n / 2 ? expect.any(String) : expect.stringMatching(/ok/) })),
      ],
      toContainRecords,
    ],
    'too few alike ones contained': [
      'in 1 place of',
      (n) => [[...alike(n), mark(0, 'bad')], values(alike(n + 1))],
      toContainRecords,
    ],
  };

  async function judge(matcher, [records, expected]) {
    const kafka = await startKafka({ topics: { orders: { partitions: 12 } } });
    onTestFinished(() => kafka.stop());
    await kafka.topic('orders').append(records);
    const { matches } = RecordComparer.prototype;
    let comparisons = 0;
    // A spy would keep every call.
    RecordComparer.prototype.matches = function (...args) {
      comparisons++;
      return matches.apply(this, args);
    };
    try {
      const { pass, message } = await matcher.call(plainContext(false), kafka.topic('orders'), expected, {
        timeout: 10,
        quiet: 10,
      });
      return { verdict: pass || message(), comparisons };
    } finally {
      RecordComparer.prototype.matches = matches;
    }
  }

  test('and where that is too few to decide, it says so', async () => {
    const records = drawn(5000, [...'abcde'], 12);
    await expect(judge(toHaveRecords, same(records))).rejects.toThrow('Name the partition in each expected record');
    expect((await judge(toHaveRecords, same(records, reinterleaved))).verdict).toBe(true);
  });

  test.for(Object.entries(CASES))('for %s', async ([, [wanted, make, matcher = toHaveRecords]]) => {
    for (const count of [2000, 20_000]) {
      const { verdict, comparisons } = await judge(matcher, make(count));
      expect(verdict).toEqual(wanted === true || expect.stringContaining(wanted));
      expect(comparisons).toBeLessThan(15 * count);
    }
  });
});
