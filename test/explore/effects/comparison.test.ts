import { describe, expect, test } from 'vitest';
import { learnBaseline } from '../../../src/explore/effects/baseline.js';
import { differencesOf } from '../../../src/explore/effects/differences.js';
import { fieldsOf, keyedEffect } from '../../../src/explore/effects/effect.js';
import { HttpWrites } from '../../../src/explore/effects/http-effect.js';

const observed = (effects) => ({ effects, startUpSinks: [], hasWritten: true, unreadable: new Map() });
const rows = (...values) =>
  observed(values.map((value) => keyedEffect({ kind: 'table', name: 'invoices' }, fieldsOf('', value))));

function compare(undisturbed, seen, { allowsRepeats = false, ignored = [] } = {}) {
  const baseline = learnBaseline(undisturbed, ignored);
  return differencesOf(seen, baseline, { allowsRepeats, ignored }).map(({ description }) => description);
}

describe('rows', () => {
  const [a, b] = [
    { order: 'a', total: 5 },
    { order: 'b', total: 7 },
  ];

  test.for([
    [[b, a], []],
    [[a], ['The row {order="b", total=7} in table invoices is lost.']],
    [[a, b, a], ['The row {order="a", total=5} in table invoices comes 2 times, not once.']],
    [[a, { ...b, total: 14 }], ['The row {order="b"} in table invoices has {total=14} in place of {total=7}.']],
    [[a, b, { order: 'c' }], ['There is a further row {order="c"} in table invoices.']],
  ])('%j', ([seen, expected]) => {
    expect(compare([rows(a, b)], rows(...seen)).map((text) => `${text}.`)).toEqual(expected);
  });

  test('at least once allows a repeat, and no loss', () => {
    expect(compare([rows(a, b)], rows(a, a), { allowsRepeats: true })).toEqual([expect.stringContaining('"b"')]);
  });

  test('of a field that varies, only that part is masked', () => {
    const row = (order, time, id) => ({ name: `${order}-${time}`, id, random: id === 1 ? 'x' : 'y' });
    const undisturbed = [rows(row('a', 1700000000001, 1)), rows(row('a', 1700000000002, 3))];
    expect(compare(undisturbed, rows(row('a', 1800000000000, 9)))).toEqual([]);
    expect(compare(undisturbed, rows(row('b', 1800000000000, 9)))).toHaveLength(1);
  });

  test('what comes more often in a longer run is left out, and its neighbours are not', () => {
    const beat = { type: 'heartbeat' };
    const undisturbed = [rows(a, beat), rows(a, beat, beat)];
    expect(compare(undisturbed, rows(a, beat, beat, beat))).toEqual([]);
    expect(compare(undisturbed, rows(beat))).toEqual([expect.stringContaining('is lost')]);
  });

  test('an ignored field may differ, and one whose name only begins alike may not', () => {
    const ignored = ['invoices.try'];
    expect(compare([rows({ try: 1, trying: 1 })], rows({ try: 2, trying: 1 }), { ignored })).toEqual([]);
    expect(compare([rows({ try: 1, trying: 1 })], rows({ try: 1, trying: 2 }), { ignored })).toHaveLength(1);
  });

  test('long integers are told apart', () => {
    expect(compare([rows('{"id":9007199254740993}')], rows('{"id":9007199254740992}'))).toHaveLength(1);
  });

  test('a secret is not shown', () => {
    expect(compare([rows({ apiKey: 'hunter2' })], rows())).toEqual(['The row {apiKey=…} in table invoices is lost']);
  });
});

describe('HTTP', () => {
  const call = (more) => ({
    method: 'POST',
    host: 'pay',
    path: '/charges',
    query: '',
    headers: {},
    body: '{"order":"a"}',
    ...more,
  });
  const made = (...calls) => {
    const writes = new HttpWrites();
    for (const one of calls) writes.add(call(one));
    return observed(writes.effects);
  };
  const keyed = (key) => ({ headers: { 'idempotency-key': key } });

  test.for([
    ['a POST', {}, {}, 1],
    ['one with the same key', keyed('k'), keyed('k'), 0],
    ['one with another key', keyed('k'), keyed('l'), 1],
    ['one with a key in its body', { body: '{"idempotencyKey":"k"}' }, { body: '{"idempotencyKey":"k"}' }, 0],
    ['a PUT', { method: 'PUT' }, { method: 'PUT' }, 0],
    ['a request for a token', { body: 'grant_type=password' }, { body: 'grant_type=password' }, 0],
    ['a GraphQL query', { body: '{"query":"query { a }"}' }, { body: '{"query":"query { a }"}' }, 0],
    ['a GraphQL mutation', { body: '{"query":"mutation { a }"}' }, { body: '{"query":"mutation { a }"}' }, 1],
  ])('a repeat of %s', ([, first, second, count]) => {
    expect(compare([made(first)], made(first, second))).toEqual(Array(count).fill(expect.stringContaining('2 times')));
  });

  test('the last PUT must be the same, unless it has a version', () => {
    const [paid, shipped] = ['paid', 'shipped'].map((body) => ({ method: 'PUT', body }));
    expect(compare([made(paid, shipped)], made(shipped, paid))).toEqual([
      expect.stringContaining('The last PUT to pay/charges'),
    ]);
    const [first, second] = [1, 2].map((version) => ({ method: 'PUT', body: JSON.stringify({ version }) }));
    expect(compare([made(first, second)], made(second, first))).toEqual([]);
  });
});
