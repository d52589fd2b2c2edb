import { inspect, isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { cluster } from '../../api/support/cluster.js';

const START = Date.UTC(2040, 0, 1, 12);
const captured = { Date, now: Date.now };
class Moment extends Date {}
const year = new Intl.DateTimeFormat('en', { year: 'numeric' });

const resultOf = async (app) => (await cluster({ now: START })).run(app).result();

test("an app's dates are of one kind with the test's", async () => {
  const given = new Date(START);
  const { date, facts } = await resultOf(() => {
    const date = new Date();
    const facts = [date.constructor === Date, given.constructor === Date, given instanceof Date];
    return { date, facts: [...facts, structuredClone(date).constructor === Date, isDeepStrictEqual(date, given)] };
  });
  expect(facts).toEqual([true, true, true, true, true]);
  expect([date.constructor, date instanceof Date, inspect(date)]).toEqual([Date, true, '2040-01-01T12:00:00.000Z']);
  expect(date).toStrictEqual(given);
});

test("what was captured or derived before the run tells the cluster's time", async () => {
  const seen = await resultOf(() => ({
    times: [Date.parse(new captured.Date().toISOString()), captured.now(), +new Moment(), Date.parse(Date())],
    isMoment: new Moment() instanceof Moment,
    years: [year.format(), year.formatToParts()[0].value, year.format(1e10)],
  }));
  expect(seen).toEqual({ times: [START, START, START, START], isMoment: true, years: ['2040', '2040', '1970'] });
  expect(year.format()).toBe(String(new Date().getFullYear()));
});
