import { expect, test } from 'vitest';
import { Random } from '../../../../src/base/random.js';
import { placeReplicas } from '../../../../src/kafka/cluster/controller/placement.js';

function place(racks, count, replicationFactor, { fenced = [], seed = 0 } = {}) {
  const brokers = racks.map((rack, index) => ({ id: index + 1, rack, fenced: fenced.includes(index + 1) }));
  return placeReplicas(brokers, count, replicationFactor, new Random(seed));
}

test('replicas are on different brokers, in as many racks as there can be', () => {
  for (let seed = 0; seed < 100; seed++) {
    const random = new Random(seed);
    const racks = Array.from({ length: 1 + random.int(7) }, () => random.pick(['a', 'b', 'c', null]));
    const [count, replicationFactor] = [1 + random.int(60), 1 + random.int(racks.length)];

    const lists = place(racks, count, replicationFactor, { seed });
    expect(lists).toHaveLength(count);
    for (const replicas of lists) {
      expect(new Set(replicas).size).toBe(replicationFactor);
      expect(new Set(replicas.map((id) => racks[id - 1])).size).toBe(Math.min(replicationFactor, new Set(racks).size));
    }
  }
});

test("a broker's partitions fail over to different brokers", () => {
  const pairs = place([null, null, null], 6, 2).map((replicas) => replicas.join(''));
  expect(pairs.sort()).toEqual(['12', '13', '21', '23', '31', '32']);
});

test('a fenced broker is used last, and never leads', () => {
  expect(place([null, null, null], 6, 2, { fenced: [2] }).flat()).not.toContain(2);
  expect(place([null, null, null], 6, 3, { fenced: [2] }).map((replicas) => replicas[2])).toEqual(Array(6).fill(2));
});
