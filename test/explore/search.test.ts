import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random.js';
import { runOnce } from '../../src/explore/run.js';
import { Search } from '../../src/explore/search.js';
import { crashPoint, explore } from '../../src/index.js';
import { billing, copying, failureOf, replaying, service, TOPICS, warnings } from './support/scenarios.js';

const CRASH = { topics: { ...TOPICS, refunds: {} }, faults: ['crash'] };
const keys = (count) => Array.from({ length: count }, (_, index) => `order-${index}`);
const exactlyOnce = billing(service(copying), { keys: ['a', 'b'], matcher: 'toBeDeliveredExactlyOnce' });

describe('many alike records', () => {
  test('take hardly more runs than five, and it says what it left out', async () => {
    const printed = warnings();
    const few = await explore(billing(service(copying), { keys: keys(5) }), CRASH);
    expect([few.exhaustive, printed()]).toEqual([true, []]);
    const many = await explore(billing(service(copying), { keys: keys(200) }), CRASH);
    expect(many.runs).toBeLessThanOrEqual(1.5 * few.runs);
    expect([many.exhaustive, printed()]).toEqual([false, [expect.stringMatching(/\d+ runs were left out/)]]);
  });

  test('do not hide the one that takes another branch to the same topic', async () => {
    const scenario = (kafka) => {
      const claimed = new Set();
      const branching =
        ({ send }) =>
        (message) => {
          if (String(message.key) !== 'order-37') return send(message);
          return claimed.has(message.offset) || (claimed.add(message.offset) && send(message));
        };
      return billing(service(branching), { keys: keys(100) })(kafka);
    };
    const { message } = await failureOf(explore(scenario, CRASH));
    expect(message).toMatch(/^'order-37' is never delivered .* before its next Produce to invoices \(key=order-37, /);
  });
});

describe('a point that is left untried', () => {
  test('for want of runs fails it, unless the user has set the budget', async () => {
    const scenario = (kafka) =>
      Promise.all(keys(20).map((name) => kafka.run(() => crashPoint('step'), { name }).result()));
    const search = (hasDefaultBudget) =>
      new Search({
        ...{ kinds: ['crash'], depth: 1, maxRuns: 7, hasDefaultBudget, random: new Random(0) },
        ...{ onFailure: () => true, onProgress() {} },
        runner: {
          window: 1,
          run: (request) => runOnce(scenario, {}, request, { ended: new AbortController().signal }),
        },
      });
    const [byDefault, chosen] = [search(true), search(false)];
    await byDefault.explore();
    await chosen.explore();
    expect(byDefault.coverage.shortfall).toMatch(/^The scenario has 20 distinct faults, and only 5 were tried/);
    expect(chosen.coverage).toMatchObject({
      shortfall: undefined,
      warnings: [expect.stringContaining('sampled by seed')],
    });
  });

  test('because the scenario differs between runs fails it', async () => {
    let run = 0;
    const scenario = (kafka) => kafka.run(() => crashPoint(`point${run++}`)).result();
    const { message } = await failureOf(explore(scenario, CRASH));
    expect(message).toMatch(/^No fault reached app's crashPoint\('point1'\)[\s\S]*Two undisturbed runs differed/);
  });
});

describe('only and skip', () => {
  const tried = async (filters) => {
    const { report } = await failureOf(explore(exactlyOnce, { topics: TOPICS, all: true, ...filters }));
    return [report.exhaustive, ...report.failures.map(({ replay }) => replay.split(':')[4])];
  };

  test('narrow the search by process, kind and operation', async () => {
    expect(await tried({ only: { process: 'billing', kind: 'lost-response', operation: /^Produce/ } })).toEqual([
      false,
      'lost-response,billing,after,Produce,1',
      'lost-response,billing,after,Produce,2',
    ]);
    expect(await tried({ faults: ['crash'], skip: [{ operation: 'Produce' }, { process: 'other' }] })).toEqual([
      false,
      'crash,billing,before,OffsetCommit,1',
    ]);
  });

  test('that leave nothing are an error', async () => {
    await expect(explore(exactlyOnce, { ...CRASH, only: { process: 'biling' } })).rejects.toThrow(
      'no point that `only`',
    );
  });
});

test('shards make the runs of the whole between them, and find the same', async () => {
  const options = { topics: TOPICS, faults: ['crash', 'reorder'], all: true };
  const reportOf = (shard) => explore(exactlyOnce, { ...options, shard }).catch((error) => error.report);
  const [whole, ...shards] = [await reportOf(), await reportOf('1/2'), await reportOf('2/2')];
  const faultsIn = (reports) =>
    reports.flatMap(({ failures }) => failures.map(({ replay }) => replay.split(':')[4])).sort();
  expect(faultsIn(shards)).toEqual(faultsIn([whole]));
  expect(new Set(shards.flatMap(({ findings }) => findings.map(({ id }) => id)))).toEqual(
    new Set(whole.findings.map(({ id }) => id)),
  );
  for (const { runs, exhaustive } of shards) expect([runs < whole.runs, exhaustive]).toEqual([true, false]);
});

test('a replay that does not reproduce says so', async () => {
  const printed = warnings();
  const { caveats } = await explore(billing(service(copying)), replaying('crash,billing,before,OffsetCommit,1'));
  expect([caveats.at(-1), ...printed()]).toEqual(Array(2).fill(expect.stringContaining('did not reproduce')));
});

test.for([
  [{ shard: '0/2' }, /"shard".*'1\/8' to '8\/8'/],
  [{ shard: 2 }, /"shard"/],
  [{ only: {} }, /"only".*at least one of/],
  [{ skip: { kind: 'fire' } }, /"skip.kind"/],
  [{ skip: { api: 'Produce' } }, /skip\.api/],
  [{ accept: [''] }, /"accept"/],
  [{ workers: 2 }, /"workers".*path of a file/],
])('the options %j are refused', async ([options, message]) => {
  await expect(explore(exactlyOnce, options)).rejects.toThrow(message);
});
