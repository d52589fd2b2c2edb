import { ok } from 'node:assert';
import { RELEASE, RENEW } from './worker.js';

const LOCK_MS = 30_000;
const DELIVERY_LIMIT = 5;

/** What the members were told of each record and what they said of it. It throws where an invariant breaks. */
export class Ledger {
  #records = new Map();

  constructor(world, topic) {
    Object.assign(this, { world, topic });
  }

  /** A fetch acquires at some time between its sending and its answer, which may wait for its acknowledgements. */
  fetching(place) {
    return { ...place, sentAt: this.world.clock.now(), leaderEpoch: this.#epochAt(place) };
  }

  /** Gives the offsets. */
  acquired(member, { broker, partition, sentAt, leaderEpoch }, { firstOffset, lastOffset, deliveryCount }) {
    const { clock, reached } = this.world;
    const offsets = Array.from({ length: lastOffset - firstOffset + 1 }, (_, index) => firstOffset + index);
    for (const offset of offsets) {
      const record = this.#record(partition, offset);
      // Locks are in a leader's memory alone, and one that is cut off serves from that until it hears of its successor.
      const rival = record.holds.find((hold) => hold.broker === broker && hold.leaderEpoch === leaderEpoch);
      ok(!rival || rival.until <= clock.now(), `one holder: ${record.name} went to ${member.id} while it was locked`);
      const wasDone = record.done?.at <= sentAt && record.done.leaderEpoch <= leaderEpoch;
      ok(!wasDone, `done for good: ${record.name} came back after it was acknowledged`);
      ok(deliveryCount <= DELIVERY_LIMIT, `delivery limit: ${record.name} was delivered ${deliveryCount} times`);
      if (rival) reached.add('lock ran out');
      if (deliveryCount === DELIVERY_LIMIT) reached.add('last delivery');
      record.mayBeDone ||= deliveryCount === DELIVERY_LIMIT;
      const hold = { member, broker, leaderEpoch, until: sentAt + LOCK_MS };
      record.holds = [...record.holds.filter((other) => other !== rival), hold];
    }
    return offsets;
  }

  acknowledging(member, { partition }, verdicts) {
    for (const { offset, type } of verdicts) {
      const record = this.#record(partition, offset);
      if (type !== RENEW) record.holds = record.holds.filter((hold) => hold.member !== member);
      record.mayBeDone ||= type !== RENEW && type !== RELEASE;
    }
  }

  confirmed(place, verdicts) {
    for (const { offset, type } of verdicts) {
      if (type !== RENEW && type !== RELEASE)
        this.#record(place.partition, offset).done ??= {
          at: this.world.clock.now(),
          leaderEpoch: this.#epochAt(place),
        };
    }
  }

  hungUp(member, brokerId) {
    for (const record of this.#records.values()) {
      record.holds = record.holds.filter((hold) => hold.member !== member || hold.broker.id !== brokerId);
    }
  }

  checkNothingLost(partition, endOffset) {
    for (let offset = 0; offset < endOffset; offset++) {
      const { name, mayBeDone } = this.#record(partition, offset);
      ok(mayBeDone, `nothing lost: ${name} was neither accepted, rejected nor delivered to the limit`);
    }
  }

  #epochAt({ broker, partition }) {
    return broker.metadata.partition(this.topic, partition).leaderEpoch;
  }

  #record(partition, offset) {
    const name = `offset ${offset} of partition ${partition}`;
    if (!this.#records.has(name)) this.#records.set(name, { name, holds: [], mayBeDone: false });
    return this.#records.get(name);
  }
}
