import { beforeEach, expect, test, vi } from 'vitest';
import { startCluster } from '../../src/api/start-kafka.js';
import { crashPoint, explore } from '../../src/index.js';

vi.mock('../../src/api/start-kafka.js', { spy: true });
beforeEach(() => void startCluster.mockClear());

const OPTIONS = { faults: ['crash'], seed: 1, now: 1_800_000_000_000 };
const idSeeds = () => startCluster.mock.calls.map(([, { idSeed }]) => idSeed);

async function failsOnRestart(kafka) {
  let starts = 0;
  const app = kafka.run(
    async () => {
      starts++;
      await crashPoint('step');
    },
    { name: 'app' },
  );
  await app.result();
  expect(starts).toBe(1);
}

const tokenOf = (options) =>
  explore(failsOnRestart, { ...OPTIONS, ...options }).catch(({ report }) => report.failures[0].replay);

test('every run draws an id seed of its own, whatever seed and now are', async () => {
  await tokenOf();
  await tokenOf();
  expect(idSeeds()).toEqual(Array(6).fill(expect.stringMatching(/^[\da-f]{12}$/)));
  expect(new Set(idSeeds()).size).toBe(6);
});

test("a failure's token carries the id seed of its run, which a replay uses", async () => {
  const replay = await tokenOf();
  const failed = idSeeds().at(-1);
  expect(replay.split(':')[1].slice(6)).toBe(failed);
  expect(await tokenOf({ replay })).toBe(replay);
  expect(idSeeds().slice(-2)).toEqual([failed, failed]);
});

test('a token without an id seed is replayed with a fresh one each time', async () => {
  const replay = 'kd1:abc123:1::crash,app,at,step,1';
  const tokens = [await tokenOf({ replay }), await tokenOf({ replay })];
  expect(tokens.map((token) => token.split(':')[1].slice(6))).toEqual(idSeeds());
  expect(new Set(idSeeds()).size).toBe(2);
});
