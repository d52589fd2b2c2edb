import { expect, test } from 'vitest';
import { Lag } from '../../../src/sim/time/lag.js';
import { Pacer } from '../../../src/sim/time/pacer.js';

test('many short standstills add up, whatever was skipped before, and a skip makes up for them', () => {
  const lag = new Lag();
  lag.isTooLarge(0, 0);
  const steps = Array.from({ length: 100 }, (_, step) => lag.isTooLarge(3_600_000 + step, 101 * step));
  expect(steps.indexOf(true)).toBe(31);
  expect(lag.isTooLarge(3_605_000, 10_000)).toBe(false);
});

test('a clock that is late follows real time beside work, and still waits for code to load', () => {
  const speedBeside = (kind, isLate) => new Pacer(() => 0).speedFor([{ kind }], 'wait', isLate);
  expect([speedBeside('uncertain', false), speedBeside('uncertain', true), speedBeside('load', true)]).toEqual([
    'stopped',
    'real',
    'stopped',
  ]);
});
