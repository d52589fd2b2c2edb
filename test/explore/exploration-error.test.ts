import { expect, test } from 'vitest';
import { ExplorationError } from '../../src/index.js';

test("keeps the output of processes and the failing line, and drops the error's own last events", () => {
  const output = 'Output of billing:\n  Error: declined\n    at pay (/app/pay.js:3:1)';
  const error = new Error(`No invoice.\n\n${output}\n\nLast events:\n  0.1s billing started`);
  error.stack = `Error: ${error.message}\n    at scenario (/app/billing.test.js:9:5)`;
  const failures = [{ error, faults: ['billing crashed'], timeline: 'the timeline', replay: 'kd1:abc123:0::none' }];
  expect(
    new ExplorationError({ failures, runs: 3, caveats: [], findings: [] }).message.split('\n\n').slice(1, 4),
  ).toEqual([
    '  No invoice.',
    '  Output of billing:\n    Error: declined\n      at pay (/app/pay.js:3:1)\n      at scenario (/app/billing.test.js:9:5)',
    'Timeline:\n  the timeline',
  ]);
});
