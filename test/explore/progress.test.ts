import { expect, test } from 'vitest';
import { progressPrinter } from '../../src/explore/progress.js';

test('progress is printed every five seconds, and no sooner', () => {
  const lines = [];
  let now = 0;
  const report = progressPrinter(
    () => now,
    (line) => lines.push(line),
  );
  for (let run = 1; run <= 7; run++) {
    now += 2000;
    report(run, 40);
  }
  expect(lines).toEqual(['kafka-double: explored 3 of 40 runs', 'kafka-double: explored 6 of 40 runs']);
});
