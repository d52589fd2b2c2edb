import { expect, test } from 'vitest';
import { learnBaseline } from '../../../src/explore/effects/baseline.js';
import { blindSpotsOf } from '../../../src/explore/effects/blind-spots.js';
import { differencesOf, mismatchOf } from '../../../src/explore/effects/differences.js';
import { fieldsOf } from '../../../src/explore/effects/effect.js';
import { copiesOfRows, holdsData, shortLivedWarnings } from '../../../src/explore/effects/expiring-keys.js';
import { readsKeys } from '../../../src/intercept/redis/commands.js';

const MINUTE = 60_000;
const ROW = { sink: { kind: 'table', name: 'invoices' }, fields: fieldsOf('id', 'a') };
const entry = (key, value, { minutes = 60, use = undefined } = {}) => ({
  sink: { kind: 'Redis', name: 'shop' },
  fields: fieldsOf('', { key, value, expires: true }),
  expiry: { key, leftMs: minutes * MINUTE, use },
});
const observed = (effects) => ({ effects, startUpSinks: [], hasWritten: true, unreadable: new Map() });

function kindsOf(undisturbed, seen) {
  const baseline = learnBaseline(undisturbed.map(observed), []);
  return differencesOf(observed(seen), baseline, { allowsRepeats: false, ignored: [] }).map(({ kind }) => kind);
}

const [total, mark] = [entry('shop:total', 5), entry('shop:seen:a', 1, { use: 'read' })];

test.for([
  ['all is the same', [total, mark], []],
  ['what the app only writes is missing', [mark], ['lost']],
  ['what it only writes differs', [entry('shop:total', 10), mark], ['different']],
  ['what it reads is missing', [total], []],
  ['what it reads differs', [total, entry('shop:seen:a', 2)], ['different']],
  ['a lock is left behind', [total, mark, entry('shop:lock:a', 1)], []],
  ['a key has a further member', [total, mark, entry('shop:total', 6)], ['different']],
])('%s', ([, seen, kinds]) => {
  expect(kindsOf([[ROW, total, mark]], [ROW, ...seen])).toEqual(kinds);
});

test('a key that is named as a cache may be missing, and the user is told', () => {
  const undisturbed = [ROW, entry('shop:cache:a', 5)];
  expect(kindsOf([undisturbed], [ROW])).toEqual([]);
  expect(learnBaseline([observed(undisturbed)], []).flatMap(blindSpotsOf)).toEqual([
    expect.stringMatching(/Redis shop.*missing is no finding/),
  ]);
});

test('the loss of what may be the cache of another service says how to allow it', () => {
  const baseline = learnBaseline([observed([ROW, total])], []);
  const differences = differencesOf(observed([ROW]), baseline, { allowsRepeats: false, ignored: [] });
  expect(mismatchOf(differences).allowedBy).toEqual({ ignore: ['shop'] });
});

test.for([
  ['shop:lock:a:fence', 'counted', []],
  ['shop:block:a', 'counted', ['different']],
  ['shop:lock:a', 'accumulated', ['different']],
  ['shop:lock:a', undefined, ['different']],
])('a number named %s, and %s, that has grown further gives %j', ([key, use, kinds]) => {
  expect(kindsOf([[total, entry(key, 1, { use })]], [total, entry(key, 2, { use })])).toEqual(kinds);
});

test('what the app reads may not be missing if it leaves nothing else', () => {
  expect(kindsOf([[mark]], [])).toEqual(['lost']);
});

test('a key that expires soon in one undisturbed run is left out, and its neighbours keep their names', () => {
  const runs = [
    [total, entry('shop:lease', 1, { minutes: 25 })],
    [total, entry('shop:lease', 1, { minutes: 18 })],
    [total],
  ];
  expect(kindsOf(runs, [total])).toEqual([]);
  expect(kindsOf(runs, [entry('shop:other', 5)])).toEqual(['lost']);
  expect(shortLivedWarnings(runs.map(observed), () => true)).toEqual([
    "Keys in Redis shop that expire within 20 minutes, or count a lock's holders, are not compared.",
  ]);
});

test.for([
  ['GET a', true],
  ['SISMEMBER a b', true],
  ['SET a 1 EX 60 nx', true],
  ['SETNX a 1', true],
  ['SET nx get EX 60', false],
  ['HINCRBY a b 1', false],
  ['EXPIRE a 60', false],
])('whether %s reads its key: %s', ([line, reads]) => {
  const [command, ...args] = line.split(' ');
  expect(readsKeys({ command, args, keys: [] })).toBe(reads);
});

const UUID = '7c9e6679-7425-40de-944b-e07fc1f90ae7';

test.for([
  [{ total: 5, offset: 0 }, true],
  [{ total: 1500000, lastEvent: UUID }, true],
  [{ status: 'done', order: 'a', at: 1700000000000, token: '*' }, false],
  [{ a: 1, b: 1 }, false],
  ['done', false],
])('whether %j says more than that something is done: %s', ([value, holds]) => {
  expect(holdsData([entry('shop:a', value)])).toBe(holds);
});

test.for([
  [{ id: UUID, total: '5.00', cachedAt: '2024-01-01T00:00:00Z' }, true],
  [{ id: UUID, total: 5, sum: 1500000 }, false],
  [{ total: 5 }, false],
])('whether %j is the copy of a row: %s', ([value, isCopy]) => {
  const row = { ...ROW, fields: fieldsOf('', { id: UUID, total: 5, customer: 'ann' }) };
  expect(copiesOfRows([row, entry('shop:a', value)]).has('shop:a')).toBe(isCopy);
});
