import { expect, test } from 'vitest';
import { resultOf } from '../../../src/cli/explore/result.js';

const failure = (...faults) => ({ faults, error: new Error('The port is taken'), replay: 'kd2:abc123:0::' });

function resultWith(...failures) {
  const findings = failures.map((one, index) => ({ id: `failure-${index}`, failures: [one] }));
  return resultOf({ report: { runs: 9, failures, findings }, hasPassed: false, remarks: [] }, 1);
}

test('an app that only fails by itself has not been explored', () => {
  expect(resultWith(failure())).toMatchObject({ status: 'error', error: expect.stringContaining('no fault at all') });
});

test('a run that fails before its fault does not take the place of the findings', () => {
  expect(resultWith(failure('app crashed'), failure())).toMatchObject({
    status: 'failed',
    findings: [{ id: 'failure-0' }, { id: 'failure-1' }],
  });
});
