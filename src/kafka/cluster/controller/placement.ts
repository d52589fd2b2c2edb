import type { Random } from '../../../base/random.js';
import type { BrokerRegistration } from './metadata.js';
import type { MetadataView } from './metadata-image.js';
import { Refusal } from './refusal.js';

/**
 * Replica lists for `count` new partitions. Leaders take turns from a random broker on, and each partition's replicas
 * span as many racks as they can. A fenced broker is never first, and is used only where it is needed.
 */
export function placeReplicas(
  brokers: readonly BrokerRegistration[],
  count: number,
  replicationFactor: number,
  random: Random,
): (readonly number[])[] | Refusal {
  const leaders = brokers.filter(({ fenced }) => !fenced);
  if (leaders.length === 0) return new Refusal('INVALID_REPLICATION_FACTOR', 'Every broker is fenced or cordoned.');
  if (replicationFactor > brokers.length) {
    const message = `The replication factor must be at most ${brokers.length}, the number of brokers, not ${replicationFactor}.`;
    return new Refusal('INVALID_REPLICATION_FACTOR', message);
  }
  const turns = rotate(leaders, random.int(leaders.length));
  const placed: (readonly number[])[] = [];
  // Each round shifts the followers, so that a broker's partitions do not all fail over to the same one.
  for (let round = 0; round < Math.max(1, brokers.length - 1) && placed.length < count; round++) {
    for (const leader of turns.slice(0, count - placed.length)) {
      const others = rotate(brokers, brokers.indexOf(leader)).slice(1);
      placed.push(withFollowers(leader, rotate(others, round), replicationFactor));
    }
  }
  // Then the pattern repeats: iteration goes on into what is appended.
  for (const replicas of placed) if (placed.length < count) placed.push(replicas);
  return placed;
}

function withFollowers(
  leader: BrokerRegistration,
  candidates: BrokerRegistration[],
  replicationFactor: number,
): number[] {
  const chosen = [leader];
  const cost = ({ rack, fenced }: BrokerRegistration) =>
    2 * chosen.filter((broker) => broker.rack === rack).length + Number(fenced);
  while (chosen.length < replicationFactor) {
    const costs = candidates.map(cost);
    chosen.push(...candidates.splice(costs.indexOf(Math.min(...costs)), 1));
  }
  return chosen.map(({ id }) => id);
}

function rotate<T>(items: readonly T[], by: number): T[] {
  return [...items.slice(by), ...items.slice(0, by)];
}

/** Why a list of replicas that a client chose cannot be used, if it cannot. */
export function assignmentProblem(
  image: MetadataView,
  replicas: readonly number[],
  replicationFactor = replicas.length,
): Refusal | undefined {
  const refuse = (message: string) => new Refusal('INVALID_REPLICA_ASSIGNMENT', message);
  const unknown = replicas.find((id) => !image.broker(id));
  if (replicas.length === 0) return refuse('A partition needs at least one replica.');
  if (unknown !== undefined) return refuse(`The replicas include broker ${unknown}, which is not in the cluster.`);
  if (new Set(replicas).size < replicas.length) return refuse(`The replicas ${replicas.join(', ')} repeat a broker.`);
  if (replicas.length === replicationFactor) return undefined;
  return refuse(`Every partition needs ${replicationFactor} replicas, as the first has, not ${replicas.length}.`);
}
