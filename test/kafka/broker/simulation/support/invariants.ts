import { readMarker } from '../../../../../src/kafka/protocol/records/marker.js';
import { PARTITIONS, RISKY, SAFE } from './world.js';

/** The model broke one of its promises. */
export class Violation extends Error {
  constructor(invariant, detail) {
    super(`${invariant}: ${detail}`);
  }
}

const values = new WeakMap();

/** The value of a producer's batch, all of which have one record. */
export function recordValue(batch) {
  if (!values.has(batch)) values.set(batch, batch.isControl ? undefined : String(batch.records()[0].value));
  return values.get(batch);
}

/** What must hold after every step. It reads the replicas' logs, and not what brokers say of them. */
export class Invariants {
  #world;
  #ledger;
  #lastSeen = new Map();

  constructor(world, ledger) {
    this.#world = world;
    this.#ledger = ledger;
  }

  check() {
    for (const partition of PARTITIONS) this.#checkPartition(partition);
    if (!this.#ledger.transactionsAreVoid) this.#checkPromisedCommits();
  }

  #checkPartition({ topic, partition, name }) {
    const { cluster } = this.#world;
    const logs = [...cluster.replicaLogs(topic, partition)];
    const { leader, leaderEpoch } = cluster.metadata.partition(topic, partition);
    const leads = cluster.broker(leader)?.metadata.partition(topic, partition).leaderEpoch === leaderEpoch;
    const promises = this.#ledger.partitions.get(name);
    const shape = `${leads} ${leaderEpoch} ${promises.acknowledged.length} ${logs.map(([, log]) => `${log.highWatermark}/${log.logEndOffset}/${log.latestEpoch}`)}`;
    if (this.#lastSeen.get(name) === shape) return;
    this.#lastSeen.set(name, shape);

    const replicas = logs.map(([id, log]) => ({ id, log, batches: [...log.batchesFrom(0)] }));
    for (const one of replicas) {
      for (const other of replicas) if (one.id < other.id) checkAgreement(name, one, other, promises);
    }
    if (!leads || (topic !== SAFE && topic !== RISKY)) return;
    const { batches = [], log } = replicas.find(({ id }) => id === leader) ?? {};
    this.#checkAcknowledged(name, batches, promises);
    checkIdempotence(name, batches);
    if (topic === SAFE && !this.#ledger.transactionsAreVoid)
      this.#checkFates(name, batches.slice(0, log?.highWatermark));
  }

  #checkAcknowledged(name, batches, { acknowledged, lossBeforeEpoch }) {
    for (const { value, offset, leaderEpoch } of acknowledged) {
      if (batches[offset] && recordValue(batches[offset]) === value) continue;
      if (leaderEpoch >= lossBeforeEpoch)
        throw new Violation('durability', `${value} was acknowledged at ${name}@${offset}, and the leader lacks it`);
      this.#world.reached.add('write lost to an unclean election');
    }
  }

  /** Notes each transaction's fate as its markers tell it, which must be the same everywhere and for ever. */
  #checkFates(name, batches) {
    const open = new Map();
    for (const batch of batches) {
      if (!batch.isTransactional) continue;
      const { producerId } = batch;
      if (!batch.isControl)
        open.set(producerId, [...(open.get(producerId) ?? []), this.#ledger.transactions.get(recordValue(batch))]);
      else if (open.has(producerId)) {
        const fate = fateOf(batch);
        for (const transaction of open.get(producerId)) {
          if ((transaction.fate ?? fate) !== fate)
            throw new Violation('atomicity', `${transaction.value} was ${transaction.fate}, yet is ${fate} in ${name}`);
          transaction.fate = fate;
        }
        open.delete(producerId);
      }
    }
  }

  #checkPromisedCommits() {
    for (const { value, fate, askedToCommit, promised } of this.#ledger.transactions.values()) {
      if (fate === 'committed' && !askedToCommit)
        throw new Violation('atomicity', `${value} is committed, which nobody asked for`);
      if (fate === 'aborted' && promised)
        throw new Violation('atomicity', `${value} is aborted, though its commit was confirmed`);
    }
  }
}

const fates = new WeakMap();

function fateOf(marker) {
  if (!fates.has(marker)) fates.set(marker, readMarker(marker).committed ? 'committed' : 'aborted');
  return fates.get(marker);
}

/** A replica that has not yet truncated after an unclean election may differ, in what it had from before. */
function checkAgreement(name, one, other, { lossBeforeEpoch }) {
  const index = one.batches.findIndex(
    (batch, at) => batch !== other.batches[at] && !other.batches[at]?.bytes.equals(batch.bytes),
  );
  const [mine, theirs] = [one.batches[index], other.batches[index]];
  if (!mine || !theirs || mine.baseOffset >= Math.min(one.log.highWatermark, other.log.highWatermark)) return;
  if (Math.min(mine.partitionLeaderEpoch, theirs.partitionLeaderEpoch) < lossBeforeEpoch) return;
  throw new Violation(
    'agreement',
    `brokers ${one.id} and ${other.id} differ at ${name}@${mine.baseOffset}, below both high watermarks`,
  );
}

/** Each producer's values count upwards. Kafka keeps their order only for as long as it has the same producer id. */
function checkIdempotence(name, batches) {
  const seen = new Set();
  const last = new Map();
  for (const batch of batches) {
    const value = recordValue(batch);
    if (value === undefined || value.startsWith('plain')) continue;
    const { producerId } = batch;
    const count = Number(value.split('/')[1]);
    if (seen.has(value)) throw new Violation('idempotence', `${value} is in ${name} twice`);
    if (count < last.get(producerId))
      throw new Violation('idempotence', `${value} follows number ${last.get(producerId)} in ${name}`);
    seen.add(value);
    last.set(producerId, count);
  }
}
