import { afterEach, describe, expect, test, vi } from 'vitest';
import { Random } from '../../src/base/random.js';
import { handlers } from '../../src/kafka/broker/handlers/index.js';
import { Log } from '../../src/kafka/cluster/log/log.js';
import { COMPRESSIONS } from '../../src/kafka/protocol/compression/compression.js';
import { BOMBS } from './support/bombs.js';
import { APIS, fuzzRequests } from './support/sessions.js';
import { SQUARES } from './support/squares.js';
import { CAPS, supervise } from './support/supervise.js';

const DEFAULT_SEEDS = 40;
const DEFAULT_FLOODS = 1;

function numberFrom(variable, least) {
  const text = process.env[variable];
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${variable} must be a whole number from ${least} up, not "${text}".`);
}

const onlySeed = numberFrom('FUZZ_SEED', 0);
const count = onlySeed === undefined ? (numberFrom('FUZZ_SEEDS', 1) ?? DEFAULT_SEEDS) : 1;
const first = onlySeed ?? 0;

const MUST_REACH = [
  ...APIS.map((api) => `${api} sent`),
  ...COMPRESSIONS.flatMap((compression) => [`${compression} batch read`, `${compression} batch refused`]),
  ...['answered', 'awaited', 'refused'].map((outcome) => `frame ${outcome}`),
  ...['properties', 'PLAIN message', 'SCRAM-SHA-256 message', 'OAUTHBEARER message'].flatMap((input) => [
    `${input} taken`,
    `${input} refused`,
  ]),
];

function throwFailures(results, inputs, replay) {
  const failures = results.flatMap(({ seed, failure }) => (failure ? `${failure}\n  ${replay(seed)}` : []));
  if (failures.length > 0)
    throw new Error([...inputs, `${failures.length} failed:`, ...failures.slice(0, 20)].join('\n'));
}

test(`bad input does no harm, for ${count} seeds`, { timeout: 300_000 + 2000 * count }, async () => {
  const { results, inputs } = await supervise('fuzz', { first, end: first + count, isVerbose: onlySeed !== undefined });
  throwFailures(
    results,
    inputs,
    (seed) => `FUZZ_SEED=${seed} npx vitest run --project unit test/fuzz -t 'does no harm'`,
  );
  if (count < DEFAULT_SEEDS) return;

  const reached = new Set(results.flatMap((result) => [...result.reached]));
  expect(MUST_REACH.filter((state) => !reached.has(state))).toEqual([]);
  // A fuzzer whose requests all fail at the endpoint would find nothing.
  expect(APIS.filter((api) => reached.has(`${api} accepted`)).length).toBeGreaterThan(0.8 * APIS.length);
  if (count === DEFAULT_SEEDS) return;
  const sizes = {};
  for (const result of results) sizes[result.target] = (sizes[result.target] ?? 0) + result.inputs;
  console.table(sizes);
});

const floods = numberFrom('FUZZ_FLOODS', 1) ?? DEFAULT_FLOODS;

test.for([
  ['take no more than the caps allow', 'floods'],
  ['take work in proportion to their length', 'scans'],
])('long lists %s', { timeout: 300_000 + 20_000 * floods }, async ([, suite]) => {
  const isVerbose = onlySeed !== undefined;
  const { results, inputs } = await supervise(suite, { first, end: first + (isVerbose ? 1 : floods), isVerbose });
  throwFailures(results, inputs, (seed) => `FUZZ_SEED=${seed} npx vitest run --project unit test/fuzz -t 'long lists'`);
});

test.for([
  ['small inputs that ask for much are answered within the caps', 'bombs', BOMBS],
  ['lists that invite work by their square take none', 'squares', SQUARES],
])('%s', { timeout: 300_000 }, async ([, suite, inputs]) => {
  const { results } = await supervise(suite, { first: 0, end: inputs.length });
  expect(results.flatMap(({ failure }) => failure ?? [])).toEqual([]);
});

test.for([
  ['an endless loop', 0, { cpuSecondsPerInput: 0.5 }, 'took more than 0.5 s of CPU'],
  ['a heap that grows', 1, { heapMb: 64 }, 'reaching memory limit'],
  ['buffers that pile up', 2, { growthMb: 200 }, 'grew by more than 200 MB'],
])('the caps catch %s', async ([, seed, cap, complaint]) => {
  const { results } = await supervise('misbehaving', { first: seed, end: seed + 1, caps: { ...CAPS, ...cap } });
  expect(results[0].failure).toContain(complaint);
});

describe('the fuzzer finds', () => {
  afterEach(() => vi.restoreAllMocks());

  function fuzz() {
    for (let seed = 0; seed < DEFAULT_SEEDS; seed++) fuzzRequests(new Random(seed), { begin() {}, reach() {} });
  }

  test('a handler that trusts a number', () => {
    const { Fetch } = handlers;
    vi.spyOn(handlers, 'Fetch').mockImplementation((request, context) => {
      new Array(request.maxBytes);
      Fetch(request, context);
    });
    expect(fuzz).toThrow('Invalid array length');
  });

  test('a log that takes a batch unchecked', () => {
    const { appendAsLeader } = Log.prototype;
    vi.spyOn(Log.prototype, 'appendAsLeader').mockImplementation(function (batch, options) {
      const result = appendAsLeader.call(this, batch, options);
      if (!result.ok) this.appendAsFollower(batch.stamped({ ...options, baseOffset: this.logEndOffset }));
      return result;
    });
    expect(fuzz).toThrow(/bad checksum|Cannot decompress|more bytes|cannot fit|stray bytes/);
  });
});
