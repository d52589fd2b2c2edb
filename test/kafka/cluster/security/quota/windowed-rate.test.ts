import { expect, test } from 'vitest';
import { WindowedRate } from '../../../../../src/kafka/cluster/security/quota/windowed-rate.js';

const DEFAULTS = { count: 11, sizeMs: 1000 };

test('allows a new client ten windows at once, and names the time that the excess takes', () => {
  const rate = new WindowedRate(DEFAULTS);
  rate.record(1000, 0);
  expect(rate.excessMs(100, 0)).toBe(0);
  rate.record(250, 0);
  expect([0, 400, 1000, 10_999, 11_000].map((now) => rate.excessMs(100, now))).toEqual([2500, 2100, 2500, 1501, 0]);
});

test('keeps a sample until its last use is too old', () => {
  const rate = new WindowedRate(DEFAULTS);
  rate.record(5000, 0);
  rate.record(1, 999);
  expect([11_998, 11_999].map((now) => rate.excessMs(100, now) > 0)).toEqual([true, false]);
});

test('holds a client that never stops near its limit', () => {
  const rate = new WindowedRate(DEFAULTS);
  let [now, sent] = [0, 0];
  for (; now < 3_600_000; sent += 100) {
    rate.record(100, now);
    now += Math.max(1, rate.excessMs(1000, now));
  }
  expect(sent / 3600).toBeGreaterThan(900);
  expect(sent / 3600).toBeLessThan(1100);
});
