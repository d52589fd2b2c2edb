import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import avsc from 'avsc';
import protobuf from 'protobufjs';
import { beforeEach, describe, expect, test } from 'vitest';
import { learnBaseline } from '../../../src/explore/effects/baseline.js';
import { blindSpotsOf } from '../../../src/explore/effects/blind-spots.js';
import { differencesOf, mismatchOf } from '../../../src/explore/effects/differences.js';
import { fieldsOf, keyedEffect } from '../../../src/explore/effects/effect.js';
import { HttpWrites } from '../../../src/explore/effects/http-effect.js';
import { countSources } from '../../../src/explore/effects/sources.js';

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

  test('a counter that follows the time in an id may begin anew', () => {
    const run = (time, ...counts) => rows(...counts.map((n, index) => ({ ...[a, b][index], id: `n_${time}_${n}` })));
    const undisturbed = [run(1700000000, 1, 2), run(1700003667, 1, 2)];
    expect(compare(undisturbed, run(1700000002, 1, 1))).toEqual([]);
    expect(compare(undisturbed, run(1700000002, 1))).toEqual([expect.stringMatching(/order="b".* is lost/)]);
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

  test('ignoring a field is offered only where that would be enough', () => {
    const offered = (seen) =>
      mismatchOf(differencesOf(seen, learnBaseline([rows(a, b)], []), { allowsRepeats: false, ignored: [] })).allowedBy;
    expect(offered(rows({ ...a, total: 6 }, b))).toEqual({ ignore: ['invoices.total'] });
    expect(offered(rows({ ...a, total: 6 }))).toEqual({});
  });

  test('different effects with one idempotency key are each compared, and each may come again', () => {
    const [paid, shipped] = ['paid', 'shipped'].map((event) => ({ idempotencyKey: 'a', event }));
    expect(compare([rows(paid, shipped)], rows(paid, paid))).toEqual([expect.stringMatching(/shipped.*is lost/)]);
    expect(compare([rows(paid, shipped)], rows(paid, shipped, paid, shipped))).toEqual([]);
  });

  test('a time that is missing is told as such, though times are masked', () => {
    const undisturbed = [rows({ id: 'a', sentAt: '2031-01-01' }), rows({ id: 'a', sentAt: '2031-01-02' })];
    expect(compare(undisturbed, rows({ id: 'a', sentAt: null }))).toEqual([
      'The row {id="a"} in table invoices has {sentAt=null} in place of a value',
    ]);
  });

  test('long integers are told apart', () => {
    expect(compare([rows('{"id":9007199254740993}')], rows('{"id":9007199254740992}'))).toHaveLength(1);
  });

  test('a secret is not shown', () => {
    expect(compare([rows({ apiKey: 'hunter2' })], rows())).toEqual(['The row {apiKey=…} in table invoices is lost']);
  });
});

describe('a value that is no JSON', () => {
  let seed;
  beforeEach(() => {
    seed = 0;
  });
  const noise = () => createHash('sha256').update(String(seed++)).digest();
  const uuid = () =>
    noise()
      .toString('hex', 0, 16)
      .replace(/(.{8})(.{4}).(.{3})(.{4})/, '$1-$2-4$3-$4-');
  const records = (...values) =>
    observed(values.map((value) => keyedEffect({ kind: 'topic', name: 'invoices' }, fieldsOf('value', value))));
  const message = protobuf
    .parse(
      `syntax = "proto3"; message Time { int64 seconds = 1; int32 nanos = 2; }
       message Invoice { string id = 1; int32 amount = 2; Time at = 3; }`,
    )
    .root.lookupType('Invoice');
  const fields = { id: 'string', amount: 'int', at: 'long' };
  const avro = avsc.Type.forSchema({
    ...{ type: 'record', name: 'Invoice' },
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  });
  const NOW = Math.floor(Date.now() / 1000) * 1000;
  const UNDISTURBED = [500, 3_667_623, 90_809_956].map((later) => NOW + later);
  // An id for each of the undisturbed runs, and a longer one.
  const nameAt = (at) => ['k3j9x0q2mf', 'p8d1w7z5ha', 'c4n6t2y9rb'][UNDISTURBED.indexOf(at)] ?? 'u0e5s8v3gl1';

  const FORMATS = {
    Protobuf: (amount, at) =>
      message.encode({ id: uuid(), amount, at: { seconds: Math.floor(at / 1000), nanos: (at % 1000) * 1e6 } }).finish(),
    'bare Avro': (amount, at) => avro.toBuffer({ id: uuid(), amount, at }),
    'Avro with an id of any length': (amount, at) => avro.toBuffer({ id: nameAt(at), amount, at }),
    'a struct': (amount, at) => Buffer.concat([Buffer.of(255, amount), Buffer.from(Float64Array.of(at).buffer)]),
    gzip: (amount, at) => gzipSync(JSON.stringify({ amount, at })),
    CSV: (amount, at) => `a,${amount},${nameAt(at)},${at}`,
    bytea: (amount, at) => `\\x${avro.toBuffer({ id: 'a', amount, at }).toString('hex')}`,
  };

  test.for(Object.entries(FORMATS))('%s: its time and id may differ, and its amount may not', ([, encode]) => {
    const run = (at, amount = 7) => records(encode(5, at), encode(amount, at));
    const undisturbed = UNDISTURBED.map((at) => run(at));
    for (const later of [1000, 1001, 61_234, 960_999]) expect(compare(undisturbed, run(NOW + later))).toEqual([]);
    expect(compare(undisturbed, run(NOW + 2000, 14))).toHaveLength(1);
  });

  test('a value is not taken for its neighbour because their ids have some digits in common', () => {
    const idOf = (digits) => digits.repeat(16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    const run = (ids, amounts = [5, 7]) =>
      records(...ids.map((id, at) => avro.toBuffer({ id: idOf(id), amount: amounts[at], at: -100 })));
    const undisturbed = [run(['12', '34']), run(['35', '67']), run(['89', 'ab'])];
    expect(compare(undisturbed, run(['cd', 'ef'], [5, 14]))).toHaveLength(1);
  });

  test('bytes that read as a time in one run only are still compared', () => {
    const seconds = Buffer.from(Uint32Array.of(NOW / 1000).buffer);
    const run = (bytes, amount = seconds[3]) => records(Buffer.of(255, ...bytes, amount));
    const undisturbed = [seconds.subarray(0, 3), seconds.map((byte) => ~byte).subarray(0, 3), [1, 2, 3]];
    expect(
      compare(
        undisturbed.map((bytes) => run(bytes)),
        run([4, 5, 6], 0),
      ),
    ).toHaveLength(1);
  });

  test('a time is masked whole where the runs were close in time', () => {
    const run = (later) => records(FORMATS['bare Avro'](5, NOW + later));
    expect(compare([1, 2, 3].map(run), run(600_000))).toEqual([]);
  });

  test.for([
    ['encrypted', () => Buffer.concat([Buffer.of(255), noise()]), /value in topic invoices .* is not compared/],
    ['bare Avro', (at) => FORMATS['bare Avro'](5, at), /only the 2 of its 44 bytes that do not vary are compared/],
  ])('what is left out of one that is %s is told', ([, encode, warning]) => {
    const baseline = learnBaseline(
      UNDISTURBED.map((at) => records(encode(at))),
      [],
    );
    expect(baseline.flatMap(blindSpotsOf)).toEqual([expect.stringMatching(warning)]);
  });
});

test.for([
  [[6.123456789, 6.987654321, 6.555555555], 5001.25],
  [[6.12, 6.98, 6.55], 7],
])('a number that varies only in its fraction is masked whole: %j', ([durations, later]) => {
  const run = (tookMs) => rows({ order: 'a', tookMs });
  expect(compare(durations.map(run), run(later))).toEqual([]);
});

describe('order', () => {
  const updates = (text, { versioned = false, ...lane } = {}) =>
    observed(
      [...text].map((status) => ({
        sink: { kind: 'topic', name: 'status' },
        fields: [...fieldsOf('key', 'k'), ...fieldsOf('value', { status, ...(versioned && { version: status }) })],
        lane: { id: 'k', ...lane },
      })),
    );

  test.for([
    ['abab', {}, 0],
    ['bab', {}, 0],
    ['ba', {}, 1],
    ['aba', {}, 1],
    ['aba', { versioned: true }, 0],
    ['aba', { versioned: true, isCompacted: true }, 1],
    ['ba', { versioned: true }, 1],
    ['ba', { hasSeveralSources: true }, 0],
  ])('%s in place of ab, with %j', ([seen, options, count]) => {
    expect(compare([updates('ab', options)], updates(seen, options), { allowsRepeats: true })).toHaveLength(count);
  });

  test('where undisturbed runs end differently, any end passes', () => {
    for (const seen of ['ab', 'ba']) expect(compare([updates('ab'), updates('ba')], updates(seen))).toEqual([]);
  });

  test.for([
    ['each partition names its own', ['order-a', 'order-b'], [{ key: 'a' }, { key: 'b' }], [1, 1]],
    ['another names it in its value', ['a', 'b'], [{ key: 'a' }, { key: 'b', value: { to: 'a' } }], [2, 1]],
    ['another names no key', ['a'], [{ key: 'a' }, { key: 'parcel' }], [2]],
    ['none names it', ['a', 'b', 'total'], [{ key: 'a' }, { key: 'b' }], [1, 1, 2]],
  ])('the sources of a key where %s', ([, keys, records, expected]) => {
    const inputs = records.map((record, partition) => ({ topic: 'orders', partition, fields: fieldsOf('', record) }));
    expect([...countSources(new Map(keys.map((key) => [key, fieldsOf('key', key)])), inputs).values()]).toEqual(
      expected,
    );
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
    for (const one of calls.map(call)) writes.add(one, () => Buffer.from(one.body), false, one.status);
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
    ['one that only says that it is idempotent', ...Array(2).fill({ body: '{"idempotent":true}' }), 1],
    ['a search', { path: '/orders/_search' }, { path: '/orders/_search' }, 0],
    ['a document that is accepted for searching', ...Array(2).fill({ path: '/search', status: '202' }), 1],
    ['a saved search', { path: '/searches' }, { path: '/searches' }, 1],
    ...Object.entries({ GetOrder: 0, Check: 0, Checkout: 1, CheckOut: 1, Listen: 1, GetOrCreate: 1 }).map(
      ([name, count]) => [
        `gRPC's ${name}`,
        ...Array(2).fill({
          path: `/shop.Orders/${name}`,
          headers: { 'content-type': 'application/grpc' },
          body: '\0\0\0\0\0',
        }),
        count,
      ],
    ),
    ...Object.entries({ GetItem: 0, UpdateItem: 1 }).map(([name, count]) => [
      `DynamoDB's ${name}`,
      ...Array(2).fill({ headers: { 'x-amz-target': `DynamoDB_20120810.${name}` } }),
      count,
    ]),
  ])('a repeat of %s', ([, first, second, count]) => {
    expect(compare([made(first)], made(first, second))).toEqual(Array(count).fill(expect.stringContaining('2 times')));
  });

  test('what is taken for a read is named', () => {
    const writes = new HttpWrites();
    for (const path of ['/search', '/charges']) writes.add(call({ path }), () => Buffer.alloc(0), false, '200');
    expect([...writes.reads]).toEqual(['POST pay/search']);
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
