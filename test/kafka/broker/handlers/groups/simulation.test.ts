import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClassicGroup } from '../../../../../src/kafka/cluster/groups/classic/classic-group.js';
import { ConsumerGroup } from '../../../../../src/kafka/cluster/groups/consumer/consumer-group.js';
import { Deadlines } from '../../../../../src/kafka/cluster/groups/deadlines.js';
import { StreamsGroup } from '../../../../../src/kafka/cluster/groups/streams/streams-group.js';
import { Run } from './support/run.js';

const DEFAULT_SEEDS = 25;
const seedsUpTo = (count) => Array.from({ length: count }, (_, seed) => seed);
const { SIMULATION_SEED, SIMULATION_SEEDS } = process.env;
const seeds = SIMULATION_SEED ? [Number(SIMULATION_SEED)] : seedsUpTo(Number(SIMULATION_SEEDS || DEFAULT_SEEDS));

function play(kind, seed) {
  const run = new Run(kind, seed);
  try {
    run.play();
    return run.world;
  } catch (error) {
    const trace = SIMULATION_SEED ? run.world.trace.map((entry) => JSON.stringify(entry)) : [];
    return { ...run.world, failure: [`SIMULATION_SEED=${seed}: ${error.stack}`, ...trace].join('\n') };
  }
}

const MUST_REACH = {
  classic: ['the session of expired', 'NOT_COORDINATOR', 'COORDINATOR_NOT_AVAILABLE', 'UNKNOWN_MEMBER_ID'],
  consumer: ['did not send a heartbeat in time', 'did not revoke its partitions in time', 'UNRELEASED_INSTANCE_ID'],
  mixed: ['only members of the classic protocol are left', 'REBALANCE_IN_PROGRESS'],
  streams: [
    'did not send a heartbeat in time',
    'did not revoke its tasks in time',
    'a standby task',
    'NOT_COORDINATOR',
  ],
};

test.for(Object.keys(MUST_REACH))(
  'a %s group gives no partition two owners, and becomes stable again',
  { timeout: 60_000 + 1000 * seeds.length },
  (kind) => {
    const reached = new Set();
    const failures = seeds.flatMap((seed) => {
      const world = play(kind, seed);
      for (const state of world.reached) reached.add(state);
      return world.failure ?? [];
    });
    if (failures.length > 0) throw new Error(`${failures.length} failed:\n${failures.slice(0, 5).join('\n')}`);
    expect(seeds).not.toEqual([]);
    if (seeds.length >= DEFAULT_SEEDS) expect([...reached]).toEqual(expect.arrayContaining(MUST_REACH[kind]));
  },
);

test('a seed gives the same run every time', () => {
  expect(play('mixed', 1).trace).toEqual(play('mixed', 1).trace);
});

describe('a coordinator is caught', () => {
  afterEach(() => vi.restoreAllMocks());
  const violates = (kind, invariant) =>
    seedsUpTo(DEFAULT_SEEDS).some((seed) => play(kind, seed).failure?.includes(`${invariant}:`));

  test('that hands on a partition before it was revoked', () => {
    vi.spyOn(ConsumerGroup.prototype, 'isHeldByAnother').mockReturnValue(false);
    expect(violates('consumer', 'revocation first')).toBe(true);
    expect(violates('mixed', 'revocation first')).toBe(true);
  });

  test('that hands on a task before it was revoked', () => {
    vi.spyOn(StreamsGroup.prototype, 'isUnreleased').mockReturnValue(false);
    expect(violates('streams', 'revocation first')).toBe(true);
  });

  test('that gives a process a task in a second role', () => {
    const { isUnreleased } = StreamsGroup.prototype;
    vi.spyOn(StreamsGroup.prototype, 'isUnreleased').mockImplementation(function (task) {
      return isUnreleased.call(this, task, 'another process');
    });
    expect(violates('streams', 'one copy')).toBe(true);
  });

  test('that uses a generation twice', () => {
    vi.spyOn(ClassicGroup.prototype, 'electProtocol').mockImplementation(function () {
      this.generation = 1;
      return 'any';
    });
    expect(violates('classic', 'one owner')).toBe(true);
  });

  test.for(Object.keys(MUST_REACH))('that never gives up on a member of a %s group', (kind) => {
    vi.spyOn(Deadlines.prototype, 'set').mockImplementation(() => {});
    expect(violates(kind, 'stability')).toBe(true);
  });
});
