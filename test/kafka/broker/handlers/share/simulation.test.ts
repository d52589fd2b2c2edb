import { afterEach, describe, expect, test, vi } from 'vitest';
import { GroupConfig } from '../../../../../src/kafka/cluster/config/group-config.js';
import { Deadlines } from '../../../../../src/kafka/cluster/groups/deadlines.js';
import { SharePartition } from '../../../../../src/kafka/cluster/share/share-partition.js';
import { StateShard } from '../../../../../src/kafka/cluster/share/state/state-shard.js';
import { Run } from './support/run.js';

const DEFAULT_SEEDS = 15;
const seedsUpTo = (count) => Array.from({ length: count }, (_, seed) => seed);
const { SIMULATION_SEED, SIMULATION_SEEDS } = process.env;
const seeds = SIMULATION_SEED ? [Number(SIMULATION_SEED)] : seedsUpTo(Number(SIMULATION_SEEDS || DEFAULT_SEEDS));

const MUST_REACH = [
  'did not send a heartbeat in time',
  'lock ran out',
  'last delivery',
  'renewed',
  'ShareAcknowledge INVALID_RECORD_STATE',
  'ShareFetch NOT_LEADER_OR_FOLLOWER',
];

function play(seed) {
  const run = new Run(seed);
  try {
    run.play();
    return run.world;
  } catch (error) {
    const trace = SIMULATION_SEED ? run.world.trace.map((entry) => JSON.stringify(entry)) : [];
    return { ...run.world, failure: [`SIMULATION_SEED=${seed}: ${error.stack}`, ...trace].join('\n') };
  }
}

test('a share group loses no record, gives none two holders, and becomes stable again', {
  timeout: 60_000 + 1000 * seeds.length,
}, () => {
  const reached = new Set();
  const failures = seeds.flatMap((seed) => {
    const world = play(seed);
    for (const state of world.reached) reached.add(state);
    return world.failure ?? [];
  });
  if (failures.length > 0) throw new Error(`${failures.length} failed:\n${failures.slice(0, 5).join('\n')}`);
  expect(seeds).not.toEqual([]);
  if (seeds.length >= DEFAULT_SEEDS) expect([...reached]).toEqual(expect.arrayContaining(MUST_REACH));
});

test('a seed gives the same run every time', () => {
  expect(play(1).trace).toEqual(play(1).trace);
});

describe('a broker is caught', () => {
  afterEach(() => vi.restoreAllMocks());
  const violates = (invariant) =>
    seedsUpTo(DEFAULT_SEEDS).some((seed) => play(seed).failure?.includes(`${invariant}:`));

  test('whose locks run out early', () => {
    const { get } = GroupConfig.prototype;
    vi.spyOn(GroupConfig.prototype, 'get').mockImplementation(function (key) {
      return key === 'share.record.lock.duration.ms' ? 5000 : get.call(this, key);
    });
    expect(violates('one holder')).toBe(true);
  });

  test('that archives what is released', () => {
    vi.spyOn(SharePartition.prototype, 'releasedState').mockReturnValue(4);
    expect(violates('nothing lost')).toBe(true);
  });

  test('that does not store acknowledgements', () => {
    vi.spyOn(StateShard.prototype, 'write').mockImplementation(() => {});
    expect(violates('done for good')).toBe(true);
  });

  test('that never gives up on a member', () => {
    vi.spyOn(Deadlines.prototype, 'set').mockImplementation(() => {});
    expect(violates('stability')).toBe(true);
  });
});
