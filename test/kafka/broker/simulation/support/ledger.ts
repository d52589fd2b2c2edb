import { PARTITIONS, RISKY } from './world.js';

/** What producers were promised, and which of those promises Kafka itself would be allowed to break. */
export class Ledger {
  /** By the record value that all its writes share. */
  readonly transactions = new Map();
  /** How many writes or commits each producer has had confirmed. */
  readonly successes = new Map();
  readonly partitions = new Map(
    PARTITIONS.map(({ name }) => [
      name,
      { acknowledged: [], isr: undefined, lastLeader: undefined, lossBeforeEpoch: 0 },
    ]),
  );
  /** A partition that transactions rely on may have lost data or missed a marker, so they promise nothing any more. */
  transactionsAreVoid = false;
  #lostPower = new Set();

  acknowledge(producer, { name }, value, { baseOffset, leaderEpoch }) {
    this.partitions.get(name).acknowledged.push({ value, offset: baseOffset, leaderEpoch });
    if (producer) this.#succeed(producer);
  }

  begin(producer) {
    const number = this.transactions.size;
    const transaction = {
      producer,
      number,
      value: `${producer}/${number}`,
      askedToCommit: false,
      promised: false,
      fate: undefined,
    };
    this.transactions.set(transaction.value, transaction);
    return transaction;
  }

  promiseCommit(transaction) {
    transaction.promised = true;
    this.#succeed(transaction.producer);
  }

  powerCut(brokerId) {
    this.#lostPower.add(brokerId);
  }

  /**
   * Notes a partition's new state, and tells whether its leader may lack acknowledged writes: one from outside the ISR
   * where unclean elections are allowed, and elsewhere only the last leader, back from a power cut as the last resort.
   */
  partitionChanged({ topic, partition, leader, leaderEpoch, isr }) {
    const state = this.partitions.get(`${topic}-${partition}`);
    const isOutsider = leader !== null && state.isr !== undefined && !state.isr.includes(leader);
    const mayLose = isOutsider && (topic === RISKY || (leader === state.lastLeader && this.#lostPower.has(leader)));
    state.isr = isr;
    state.lastLeader = leader ?? state.lastLeader;
    if (mayLose) state.lossBeforeEpoch = leaderEpoch;
    if (mayLose && topic !== RISKY) this.transactionsAreVoid = true;
    return mayLose;
  }

  #succeed(producer) {
    this.successes.set(producer, (this.successes.get(producer) ?? 0) + 1);
  }
}
