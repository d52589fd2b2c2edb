import { Random } from '../../src/base/random.js';
import { ZERO_UUID } from '../../src/kafka/protocol/tables.js';

export const UNKNOWN_TOPIC_ID = 'bm8tc3VjaC10b3BpYy0hIQ';

/**
 * What a move writes its request with. A step's seed makes the same choices on both sides and in every rerun, while the
 * ids that they lead to come from each side's own memory.
 */
export class Choices {
  #random;
  #slipRate;

  constructor({ seed, slipRate, actor, version }, memory) {
    this.#random = new Random(seed);
    this.#slipRate = slipRate;
    Object.assign(this, { actor, version, memory, self: memory.actor(actor), brokerId: memory.brokerId });
  }

  int(bound) {
    return this.#random.int(bound);
  }

  chance(probability) {
    return this.#random.next() < probability;
  }

  oneOf(...values) {
    return this.#random.pick(values);
  }

  /** `usual`, unless the step slips. */
  mostly(usual, ...slips) {
    const slip = this.oneOf(...slips);
    return this.chance(this.#slipRate) ? slip : usual;
  }

  /** One item or two, which may be alike. A slip gives none, or three. */
  some(make) {
    return Array.from({ length: this.mostly(this.oneOf(1, 1, 1, 2), 0, 3) }, (_, index) => make(index));
  }

  /** Like `some`, without two that have the same `key`. */
  distinct(make, key = (item) => item) {
    return [...new Map(this.some(make).map((item) => [key(item), item])).values()];
  }

  name(name) {
    return this.memory.prefix + name;
  }

  /** A topic's `name` and `id`, and ways to choose places in it. */
  topic(usual = this.oneOf('a', 'a', 'a', 'b')) {
    const name = this.name(this.mostly(usual, 'missing', 'b', 'bad name'));
    const {
      id = UNKNOWN_TOPIC_ID,
      formerId = UNKNOWN_TOPIC_ID,
      partitions = 1,
      ends = [],
    } = this.memory.topics.get(name) ?? {};
    const partition = () => this.mostly(this.oneOf(0, this.int(partitions)), partitions, -1);
    return {
      name,
      id: this.mostly(id, id, formerId, ZERO_UUID),
      partition,
      partitions: (make = (index) => index) => this.some(() => make(partition())),
      offset: (index) => this.mostly(this.int((ends[index] ?? 0) + 1), -1, -2, (ends[index] ?? 0) + 1, 1000),
    };
  }

  topics(make) {
    return this.some(() => make(this.topic()));
  }

  group() {
    return this.name(this.mostly('group', 'group', 'other-group'));
  }

  /** The memory of any actor. */
  anyone() {
    return this.memory.actor(this.oneOf('x', 'y', 'z'));
  }
}
