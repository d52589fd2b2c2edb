import { demandByTopic, type Subscriber, type Targets } from './subscriber.js';

/** Cuts each topic into consecutive runs, so that topics of one size have their equal partitions on one member. */
export function assignByRange(subscribers: readonly Subscriber[]): Targets {
  const targets: Targets = new Map(subscribers.map(({ memberId }) => [memberId, []]));
  for (const { partitions, takers } of demandByTopic(subscribers.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)))) {
    takers.forEach(({ memberId }, index) => {
      const share = Math.ceil(partitions.length / (takers.length - index));
      targets.get(memberId)?.push(...partitions.splice(0, share));
    });
  }
  return targets;
}

/** Static members come first, by an id that survives their restarts. */
function rank({ instanceId, memberId }: Subscriber): string {
  return instanceId === null ? `1${memberId}` : `0${instanceId}`;
}
