import { describe, expect, test } from 'vitest';
import { changePartition } from '../../../../src/kafka/cluster/controller/partition-change.js';

const HEALTHY = {
  replicas: [1, 2, 3],
  isr: [1, 2, 3],
  elr: [],
  adding: [],
  removing: [],
  leader: 1,
  lastKnownLeader: -1,
  leaderEpoch: 0,
  partitionEpoch: 0,
};

function change(state, { live = [1, 2, 3, 4], ...goal }) {
  return changePartition(
    { ...HEALTHY, ...state },
    { canLead: (id) => live.includes(id), minIsr: 2, usesElr: true, ...goal },
  );
}

describe('an election', () => {
  test('takes the first live replica in the ISR, in the order of the assignment', () => {
    expect(change({}, { isr: [3, 2], live: [2, 3] })).toMatchObject({ leader: 2, leaderEpoch: 1, partitionEpoch: 1 });
  });

  test('changes nothing where the leader can stay', () => {
    expect(change({ leader: 2 }, {})).toMatchObject({ leader: 2, partitionEpoch: 0 });
    expect(change({ leader: 2 }, { election: 'unclean' })).toMatchObject({ leader: 2, partitionEpoch: 0 });
  });

  test('prefers an eligible replica to an unclean choice', () => {
    const state = { isr: [1], elr: [3] };
    expect(change(state, { isr: [], live: [2, 3], election: 'unclean' })).toMatchObject({
      leader: 3,
      isr: [3],
      elr: [1],
    });
    expect(change(state, { isr: [], live: [2], election: 'unclean' })).toMatchObject({ leader: 2, isr: [2], elr: [] });
  });

  test('falls back on the last known leader only once nobody is eligible', () => {
    const offline = { isr: [], leader: -1, lastKnownLeader: 1 };
    expect(change({ ...offline, elr: [2] }, { live: [1] })).toMatchObject({ leader: -1, lastKnownLeader: 1 });
    expect(change(offline, { live: [2, 3] })).toMatchObject({ leader: -1 });
    expect(change(offline, { live: [1] })).toMatchObject({ leader: 1, isr: [1], lastKnownLeader: -1 });
  });
});

describe('eligible leader replicas', () => {
  test('are those that leave an ISR which falls below the minimum', () => {
    expect(change({}, { isr: [1, 2] })).toMatchObject({ elr: [], leaderEpoch: 0 });
    expect(change({}, { isr: [1] })).toMatchObject({ elr: [2, 3] });
    expect(change({ isr: [1], elr: [2, 3] }, { isr: [1, 3] })).toMatchObject({ elr: [] });
  });

  test('do not include a broker that crashed', () => {
    expect(change({ isr: [1], elr: [2, 3] }, { crashed: 2 })).toMatchObject({ elr: [3] });
  });

  test("are replaced by the ISR's last member where the feature is off", () => {
    expect(change({ isr: [1] }, { isr: [], live: [2, 3], usesElr: false })).toMatchObject({
      leader: -1,
      isr: [1],
      elr: [],
    });
  });
});

describe('a reassignment', () => {
  test('that shrinks the partition waits until all that stay are in sync', () => {
    const moving = { replicas: [2, 3, 1], removing: [1], isr: [1, 2] };
    expect(change(moving, {})).toMatchObject({ replicas: [2, 3, 1], leader: 1 });
    expect(change(moving, { isr: [1, 2, 3] })).toMatchObject({
      replicas: [2, 3],
      isr: [2, 3],
      leader: 2,
      removing: [],
    });
  });
});
