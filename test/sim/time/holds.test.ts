import { describe, expect, test, vi } from 'vitest';
import { Holds } from '../../../src/sim/time/holds.js';
import { Pacer, STANDSTILL_MS } from '../../../src/sim/time/pacer.js';
import { Stopwatch } from '../../../src/sim/time/stopwatch.js';

const billing = { name: 'billing' };
const hold = (kind, more = {}) => ({ owner: billing, kind, name: 'a file', ...more });

describe('the registry', () => {
  test('names a hold until its work releases it, and tells of each change once', () => {
    const changed = vi.fn();
    const holds = new Holds(changed);
    const release = holds.acquire(hold('work'));
    expect(holds.describe()).toEqual(['billing is waiting for a file']);
    release();
    release();
    expect([holds.active(), changed.mock.calls.length]).toEqual([[], 2]);
  });

  test('leaves out a hold that is not active, or whose owner is detached', () => {
    const holds = new Holds(() => {});
    const state = { name: 'billing', isDetached: true, isActive: false };
    holds.acquire(hold('work', { owner: state }));
    holds.acquire(hold('work', { isActive: () => state.isActive }));
    expect(holds.active()).toHaveLength(0);
    Object.assign(state, { isDetached: false, isActive: true });
    expect(holds.active()).toHaveLength(2);
  });

  test("releases one owner's holds, but for those that it keeps", () => {
    const holds = new Holds(() => {});
    const shipping = { name: 'shipping' };
    for (const one of [hold('work'), hold('work', { name: 'zlib' }), hold('work', { owner: shipping })])
      holds.acquire(one);
    holds.releaseAll(billing, ({ name }) => name === 'zlib');
    expect(holds.describe()).toEqual(['billing is waiting for zlib', 'shipping is waiting for a file']);
  });

  test('does not take a mere promise for work', () => {
    const holds = new Holds(() => {});
    holds.acquire(hold('promise'));
    expect(holds.hasWork()).toBe(false);
    holds.acquire(hold('background'));
    expect([holds.hasWork(), holds.hasWork(billing), holds.hasWork({ name: 'other' })]).toEqual([true, true, false]);
  });
});

describe('the pacer', () => {
  function pacer() {
    const real = { now: 0 };
    return { real, pacer: new Pacer(() => real.now) };
  }

  test.for([
    ['load', 'stopped', 'stopped'],
    ['work', 'stopped', 'real'],
    ['uncertain', 'stopped', 'real'],
    ['promise', 'stopped', 'real'],
    ['rejoin', 'real', 'real'],
    ['background', 'real', 'real'],
    ['check', 'real', 'real'],
  ])('for a hold of the kind %s goes %s, and an hour later %s', ([kind, first, later]) => {
    const { real, pacer: one } = pacer();
    const holds = [hold(kind)];
    expect(one.speedFor(holds, 'wait')).toBe(first);
    real.now = 3_600_000;
    expect([one.speedFor(holds, 'wait'), one.speedFor(holds, 'advance')]).toEqual([later, later]);
    expect(one.speedFor([], 'wait')).toBe('skipping');
  });

  test('takes a chain of work for one standstill, and begins anew after a gap', () => {
    const { real, pacer: one } = pacer();
    one.speedFor([hold('work')], 'wait');
    real.now = STANDSTILL_MS;
    expect(one.speedFor([hold('work')], 'wait')).toBe('real');
    one.speedFor([], 'wait');
    expect(one.speedFor([hold('work')], 'wait')).toBe('stopped');
  });

  test('lets advance, and only that, past a hold that yields', () => {
    const holds = [hold('background', { yieldsToAdvance: true })];
    expect(['advance', 'wait'].map((mover) => pacer().pacer.speedFor(holds, mover))).toEqual(['skipping', 'real']);
  });

  test('at real speed lets no more time pass than has', () => {
    const { real, pacer: one } = pacer();
    expect(one.grantMs(100)).toBe(0);
    real.now = 150;
    expect([one.grantMs(100), one.grantMs(100), one.grantMs(100)]).toEqual([100, 50, 0]);
    real.now = 5000;
    one.reset();
    expect(one.grantMs(100)).toBe(0);
  });

  test('finds the hold that had to end and has not', () => {
    const { real, pacer: one } = pacer();
    const holds = [hold('background'), hold('work')];
    expect(one.overdue(holds, 60)).toBeUndefined();
    real.now = 61;
    expect(one.overdue([hold('work'), ...holds], 60)).toBe(holds[1]);
  });
});

test('the stopwatch hardly counts the time in which the thread was blocked', () => {
  const real = { now: 0 };
  const stopwatch = new Stopwatch(() => real.now);
  const readings = [20, 40, 60_040, 60_060].map((now) => Object.assign(real, { now }) && stopwatch.read());
  expect(readings).toEqual([20, 40, 140, 160]);
});
