import { inspect } from 'node:util';
import { InvalidOptionError } from './errors.js';

/** A number is milliseconds. */
export type Duration = number | `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

const UNITS_MS = new Map([
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
]);

/** Whole milliseconds, rounded up. `option` names the value in the error. */
export function toMilliseconds(duration: Duration, option: string): number {
  const match = typeof duration === 'string' ? /^(\d*\.?\d+) ?([a-z]+)$/.exec(duration) : null;
  const ms = match ? Number(match[1]) * (UNITS_MS.get(String(match[2])) ?? Number.NaN) : duration;
  if (typeof ms !== 'number' || !Number.isFinite(ms) || ms < 0) {
    throw new InvalidOptionError(
      option,
      `expected milliseconds from 0 up, or a number with ms, s, m, h or d such as '30s', but got ${inspect(duration)}`,
    );
  }
  // 1.1 * 1000 is a hair above 1100.
  return Math.ceil(Number(ms.toFixed(6)));
}

export function formatDuration(ms: number): string {
  const [unit, size] = [...UNITS_MS].find(([, unitMs]) => ms >= unitMs) ?? ['ms', 1];
  return `${Number((ms / size).toFixed(1))}${unit}`;
}
