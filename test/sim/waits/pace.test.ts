import { expect, test } from 'vitest';
import { Pace } from '../../../src/sim/waits/pace.js';

const at = (realTime) => ({ time: 0, realTime });

function given(count) {
  const pace = new Pace();
  pace.fetched();
  pace.wasGiven(count, at(0));
  return pace;
}

test('an app that has yet to write gets 15 s for a record, and then the time of an auto commit', () => {
  expect(given(1)).toMatchObject({ mayWriteUntil: 15_000, mayGoOnUntil: 21_000 });
});

test('a quick app that never commits is soon done, but one that has committed may be at a slow record', () => {
  const pace = given(2);
  pace.wrote(1, at(10));
  expect(pace.mayGoOnUntil).toBe(6025);
  pace.committed(at(20));
  expect(pace.mayGoOnUntil).toBe(21_020);
});

test('a slow app is known to be so after a restart', () => {
  const pace = given(1);
  pace.wrote(1, at(20_000));
  pace.started();
  pace.wasGiven(1, at(100_000));
  expect(pace.mayWriteUntil).toBe(130_000);
});

test('a write that no record has led to is no step', () => {
  const pace = given(1);
  pace.wrote(1, at(10));
  pace.wrote(1, at(5000));
  expect(pace).toMatchObject({ mayWriteUntil: -Infinity, mayGoOnUntil: 6025 });
});

test('a member that has yet to fetch is at work', () => {
  const pace = new Pace();
  pace.joined(at(0));
  expect(pace.isAtWorkUntil).toBe(15_000);
  pace.fetched();
  expect(pace.isAtWorkUntil).toBe(-Infinity);
});
