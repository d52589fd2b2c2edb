import { readMarker } from '../../../../../src/kafka/protocol/records/marker.js';
import { readBatches } from '../../../../../src/kafka/protocol/records/record-batch.js';
import { recordValue, Violation } from './invariants.js';
import { OFFSETS } from './producers.js';
import { BROKERS, PARTITIONS, SAFE } from './world.js';

/** What must hold once all is mended and the producers have been gone for long. This asks as a client would. */
export function checkConverged(world, ledger, transactionalIds) {
  for (const partition of PARTITIONS) checkReplicas(world, ledger, partition);
  if (ledger.transactionsAreVoid) return;

  for (const id of BROKERS) {
    const stateFilters = ['Ongoing', 'PrepareCommit', 'PrepareAbort'];
    const { errorCode, transactionStates } = world.ask(id, 'ListTransactions', { stateFilters });
    expectSame(`unfinished transactions of broker ${id}`, [errorCode, transactionStates], [0, []]);
  }
  const committed = [...ledger.transactions.values()].filter(({ fate, promised }) => promised || fate === 'committed');
  for (const partition of PARTITIONS.filter(({ topic }) => topic === SAFE)) {
    const read = readCommitted(world, partition).filter((value) => ledger.transactions.has(value));
    expectSame(
      `what is committed in ${partition.name}`,
      read.toSorted(),
      committed.map(({ value }) => value).toSorted(),
    );
  }
  for (const groupId of transactionalIds) {
    const request = { requireStable: true, groups: [{ groupId, topics: [{ name: SAFE, partitionIndexes: [0] }] }] };
    const { errorCode, committedOffset } = world.ask(leaderOf(world, OFFSETS), 'OffsetFetch', request, 9).groups[0]
      .topics[0].partitions[0];
    const last = committed.findLast(({ producer }) => producer === groupId);
    expectSame(`the offset of ${groupId}`, [errorCode, committedOffset], [0, last.number]);
  }
}

function checkReplicas({ cluster }, ledger, { topic, partition, name }) {
  const { leader, isr } = cluster.metadata.partition(topic, partition);
  expectSame(`the ISR of ${name}`, isr.toSorted(), BROKERS);
  const logs = cluster.replicaLogs(topic, partition);
  const contentOf = (log) => [log?.highWatermark ?? 0, Array.from(log?.batchesFrom(0) ?? [], (batch) => batch.crc)];
  for (const id of BROKERS) expectSame(`${name} on broker ${id}`, contentOf(logs.get(id)), contentOf(logs.get(leader)));
  const { highWatermark = 0, lastStableOffset = 0, logEndOffset = 0 } = logs.get(leader) ?? {};
  expectSame(`the high watermark of ${name}`, highWatermark, logEndOffset);
  if (!ledger.transactionsAreVoid) expectSame(`the last stable offset of ${name}`, lastStableOffset, logEndOffset);
}

const leaderOf = ({ cluster }, { topic, partition }) => cluster.metadata.partition(topic, partition).leader;

/** As a consumer does it: by the list of aborted transactions, and not by looking ahead for markers. */
function readCommitted(world, { topic, partition }) {
  const topics = [{ topic, partitions: [{ partition, fetchOffset: 0, partitionMaxBytes: 1 << 30 }] }];
  const response = world.ask(leaderOf(world, { topic, partition }), 'Fetch', { isolationLevel: 1, topics }, 12);
  const { records, abortedTransactions } = response.responses[0].partitions[0];
  const aborting = new Set();
  const read = [];
  for (const batch of readBatches(records)) {
    for (const { producerId, firstOffset } of abortedTransactions)
      if (firstOffset === batch.baseOffset) aborting.add(producerId);
    if (readMarker(batch)?.committed === false) aborting.delete(batch.producerId);
    else if (!batch.isControl && !aborting.has(batch.producerId)) read.push(recordValue(batch));
  }
  return read;
}

function expectSame(what, actual, expected) {
  const [found, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (found !== wanted) throw new Violation('convergence', `${what} is ${found}, and should be ${wanted}`);
}
