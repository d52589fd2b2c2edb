import type { Owner } from '../../../base/clock.js';
import { type PartitionFetch, type PartitionRead, type Reader, readPartition } from './read-partition.js';
import type { ReplicaHost } from './replica-host.js';

export interface Poll {
  readonly reader: Reader;
  readonly partitions: readonly PartitionFetch[];
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly maxWaitMs: number;
  readonly owner: Owner;
}

/** Reads the partitions, at once if there is enough to say, else when there is or when the wait is over. */
export function longPoll(node: ReplicaHost, poll: Poll, done: (reads: readonly PartitionRead[]) => void): void {
  const maxBytes = Math.min(poll.maxBytes, node.config.get('fetch.max.bytes'));
  const minBytes = Math.min(poll.minBytes, maxBytes);

  // Kafka sets aside the partitions that it has never heard of, to be answered last, and lets the others wait.
  // Of those, the unknown ids come first.
  const unknown = poll.partitions.filter((fetch) => !isKnown(node, fetch));
  const hasName = ({ topicId, knownAs }: PartitionFetch) => topicId === undefined || knownAs !== undefined;
  unknown.sort((a, b) => Number(hasName(a)) - Number(hasName(b)));
  const ordered = [...poll.partitions.filter((fetch) => isKnown(node, fetch)), ...unknown];

  const knownCount = ordered.length - unknown.length;

  function readAll(): PartitionRead[] {
    let usedBytes = 0;
    return ordered.map((fetch, index) => {
      const budget = {
        maxBytes: index === 0 ? maxBytes : Math.max(0, maxBytes - usedBytes),
        atLeastOneBatch: usedBytes === 0,
      };
      const read = readPartition(node, poll.reader, fetch, budget);
      usedBytes += read.sizeInBytes;
      // Nothing was read for one that is set aside, so its answer has the schema's empty list.
      return index < knownCount ? read : { ...read, abortedTransactions: [] };
    });
  }

  const first = readAll();
  const known = first.slice(0, knownCount);
  let availableBytes = known.reduce((sum, read) => sum + read.availableBytes, 0);
  if (poll.maxWaitMs <= 0 || known.length === 0 || availableBytes >= minBytes || known.some(({ urgent }) => urgent)) {
    done(first);
    return;
  }

  function finish(): void {
    timer.cancel();
    for (const stop of subscriptions) stop?.();
    done(readAll());
  }

  const timer = node.clock.deadline({ kind: 'poll', delayMs: poll.maxWaitMs, owners: () => [poll.owner] }, finish);
  const subscriptions = known.map(({ replica, fetch, availableBytes: firstBytes }) => {
    let countedBytes = firstBytes;
    return replica?.changed.listen(() => {
      const read = readPartition(node, poll.reader, fetch, { maxBytes: 0, atLeastOneBatch: false });
      availableBytes += read.availableBytes - countedBytes;
      countedBytes = read.availableBytes;
      if (read.urgent || availableBytes >= minBytes) finish();
    });
  });
}

export function isKnown({ metadata }: ReplicaHost, { topic, topicId, knownAs, partition }: PartitionFetch): boolean {
  const image =
    topicId === undefined ? metadata.topic(topic) : (metadata.topicById(topicId) ?? metadata.topic(knownAs ?? ''));
  return image?.partitions[partition] !== undefined;
}
