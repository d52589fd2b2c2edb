import { Errors } from '../../protocol/error-codes.js';
import { readBatches } from '../../protocol/records/record-batch.js';
import type { Records } from '../../protocol/tables.js';
import type { NodeContext } from '../node-context.js';
import { type PartitionRead, readPartition } from '../replication/read-partition.js';
import { type Appetite, abortedBatches } from './acquire.js';
import type { PartitionLead } from './partition-lead.js';
import type { SharePartition } from './share-partition.js';
import type { SharePartitions } from './share-partitions.js';
import type { SessionMember } from './share-sessions.js';
import type { StateBatch } from './state/state-batches.js';
import type { ShareKey } from './state/state-records.js';

export interface SharePoll extends Appetite {
  readonly member: SessionMember;
  readonly keys: readonly ShareKey[];
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly maxWaitMs: number;
}

export interface Acquisition {
  readonly key: ShareKey;
  readonly errorCode: number;
  readonly records: Records;
  readonly acquiredRecords: readonly StateBatch[];
}

interface Source {
  readonly lead: PartitionLead;
  readonly partition: SharePartition;
  readonly read: PartitionRead;
}

/**
 * Acquires records, at once if there are enough, else when there are or when the wait is over. A partition that is
 * loading or has no room for more locks is left out of the answer. Returns a function that gives up.
 */
export function sharePoll(
  node: Pick<NodeContext, 'config' | 'clock'> & { readonly sharePartitions: SharePartitions },
  poll: SharePoll,
  done: (acquisitions: Acquisition[]) => void,
): () => void {
  const { member } = poll;
  const maxBytes = Math.min(poll.maxBytes, node.config.get('fetch.max.bytes'));
  const keys = poll.maxRecords === 0 || maxBytes === 0 ? [] : poll.keys;
  const opened = keys.map((key) => ({ key, lead: node.sharePartitions.open(key, member.owner) }));
  const leads = opened.flatMap(({ lead }) => (typeof lead === 'number' ? [] : lead));

  function finish(sources: readonly Source[]): void {
    giveUp();
    const failures = opened.flatMap(({ key, lead }) => {
      const errorCode = typeof lead === 'number' ? lead : lead.errorCode;
      return errorCode === Errors.NONE ? [] : nothing(key, errorCode);
    });
    done([...acquireAll(sources, poll), ...failures]);
  }

  function finishIfEnough(): boolean {
    const sources = readAll(leads, maxBytes);
    const availableBytes = sources.reduce((sum, { read }) => sum + read.availableBytes, 0);
    const isEnough = sources.some(({ read }) => read.urgent || availableBytes >= Math.min(poll.minBytes, maxBytes));
    if (isEnough) finish(sources);
    return isEnough;
  }

  const endings: (() => void)[] = [];
  function giveUp(): void {
    for (const end of endings) end();
  }

  if (poll.maxWaitMs <= 0 || leads.length === 0) finish(readAll(leads, maxBytes));
  else if (!finishIfEnough()) {
    const wait = { kind: 'poll', delayMs: poll.maxWaitMs, owners: () => [member.owner] } as const;
    const timer = node.clock.deadline(wait, () => finish(readAll(leads, maxBytes)));
    endings.push(() => timer.cancel(), ...leads.map(({ changed }) => changed.listen(finishIfEnough)));
  }
  return giveUp;
}

function readAll(leads: readonly PartitionLead[], maxBytes: number): Source[] {
  const ready = leads.flatMap((lead) => (lead.partition?.canAcquire ? { lead, partition: lead.partition } : []));
  let usedBytes = 0;
  return ready.map(({ lead, partition }) => {
    const { node, key } = lead;
    const isolation = lead.groupConfig.get('share.isolation.level');
    const fetch = {
      ...key,
      topic: '',
      fetchOffset: partition.inFlight.nextFetchOffset,
      lastFetchedEpoch: -1,
      currentLeaderEpoch: -1,
      maxBytes: Math.max(1, Math.floor(maxBytes / ready.length)),
    };
    const budget = { maxBytes: maxBytes - usedBytes, atLeastOneBatch: usedBytes === 0 };
    const read = readPartition(node, { isolation, replicaId: -1, rack: undefined }, fetch, budget);
    usedBytes += read.sizeInBytes;
    return { lead, partition, read };
  });
}

function acquireAll(sources: readonly Source[], poll: SharePoll): Acquisition[] {
  let { maxRecords } = poll;
  return sources.map(({ lead: { key, replica }, partition, read }) => {
    if (read.errorCode === Errors.OFFSET_OUT_OF_RANGE) {
      partition.inFlight.dropBefore(replica.log.logStartOffset);
      return nothing(key, Errors.NONE);
    }
    const batches = readBatches(read.records);
    if (batches.length === 0 || maxRecords <= 0) return nothing(key, read.errorCode);
    const aborted = abortedBatches(batches, read.abortedTransactions ?? []);
    const acquiredRecords = partition.acquire(poll.member, { ...poll, maxRecords }, batches, aborted);
    const [first, last] = [acquiredRecords[0], acquiredRecords.at(-1)];
    if (!first || !last) return nothing(key, Errors.NONE);
    for (const { firstOffset, lastOffset } of acquiredRecords) maxRecords -= lastOffset - firstOffset + 1;
    const sent = batches.filter(
      ({ baseOffset, lastOffset }) => lastOffset >= first.firstOffset && baseOffset <= last.lastOffset,
    );
    return { key, errorCode: Errors.NONE, records: sent.map(({ bytes }) => bytes), acquiredRecords };
  });
}

export function nothing(key: ShareKey, errorCode: number): Acquisition {
  return { key, errorCode, records: [], acquiredRecords: [] };
}
