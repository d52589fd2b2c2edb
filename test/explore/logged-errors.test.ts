import { expect, test } from 'vitest';
import { firstNewError, loggedErrors } from '../../src/explore/findings/logged-errors.js';

const NOISE = '10:00:01 ERROR no profile for user 7';
const CAUSE = '10:00:46 ERROR could not publish';

test('an error that the app logged before the fault too is not named, whatever its time', () => {
  const output = [NOISE, '10:00:45 INFO working', '10:00:45 ERROR no profile for user 8', CAUSE].join('\n');
  expect(loggedErrors(output, NOISE)).toEqual([CAUSE]);
});

test('nor is one that an undisturbed run logs', () => {
  expect(firstNewError([NOISE, CAUSE], ['11:30:00 ERROR no profile for user 7'])).toBe(CAUSE);
  expect(firstNewError([NOISE], [NOISE])).toBeUndefined();
});
