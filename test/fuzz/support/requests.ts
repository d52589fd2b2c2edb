import { createRequest, stableVersions } from '../../../src/kafka/protocol/apis.js';
import { API_TABLES } from '../../../src/kafka/protocol/generated/api-tables.js';
import { inRange } from '../../../src/kafka/protocol/tables.js';
import { ABSURD, mutate } from './absurd.js';
import { batchBytes } from './batches.js';
import { Plausible } from './plausible.js';

/** The share of a request's fields that are absurd. With few, it gets far enough for them to be used. */
const ABSURDITIES = [0, 0, 0.05, 0.1, 0.2, 0.6];
const LONG_LIST = 1000;
const LONG_LIST_BYTES = 300_000;
const MOSTLY_EMPTY =
  /^(CreateTopics.*assignments|.*forgottenTopicsData|.*Heartbeat\.(topicPartitions|\w+Tasks)|.*(copartitionGroups|sourceTopicRegex|repartition\w+Topics))$/;
const MOSTLY_NULL = /[iI]nstanceId$|task\w*Offsets$/;
const NEEDED =
  /\.(groupId|memberId|topology|subscribedTopicNames|topicPartitions|\w+Tasks|processId|records|name|value|protocol\w+)$|^[^P].*transactionalId$/;

/** Makes well-formed requests of any API from its schema. */
export class Requests {
  #absurdity = 0;
  #sequence = 0;

  constructor(
    readonly random,
    readonly now,
  ) {
    this.plausible = new Plausible(random);
  }

  make(api, absurdity = this.random.pick(ABSURDITIES)) {
    const { random } = this;
    const [first, last] = stableVersions(api);
    const version = random.int(2) === 0 ? last : first + random.int(last - first + 1);
    this.#absurdity = absurdity;
    this.plausible.begin(api);
    const clientId = this.#isAbsurd() ? random.pick([null, ...ABSURD.string]) : 'fuzz';
    const body = this.#struct(api, API_TABLES[api].request.fields, version);
    if (api === 'StreamsGroupHeartbeat' && body.memberEpoch && !this.#isAbsurd()) body.topology = null;
    return createRequest(api, body, { version, clientId });
  }

  #isAbsurd() {
    return this.random.next() < this.#absurdity;
  }

  #struct(path, fields, version) {
    const present = fields.filter(({ versions }) => inRange(version, versions));
    return Object.fromEntries(
      present.map((field) => [field.name, this.#field(`${path}.${field.name}`, field, version)]),
    );
  }

  #field(path, field, version) {
    const { random } = this;
    if (inRange(version, field.nullable) && MOSTLY_NULL.test(path) && random.int(8) > 0) return null;
    if (inRange(version, field.nullable) && (NEEDED.test(path) ? this.#isAbsurd() : random.int(2) === 0)) return null;
    if (!field.array) return this.#value(path, field, version);
    const item = () => this.#value(path, field, version) ?? random.pick(ABSURD[field.type]);
    if (!this.#isAbsurd()) return MOSTLY_EMPTY.test(path) && random.int(8) > 0 ? [] : [item()];
    if (random.int(8) > 0) return Array.from({ length: random.int(4) }, item);
    const one = item();
    return Array(Math.min(LONG_LIST, Math.ceil(LONG_LIST_BYTES / JSON.stringify(one).length))).fill(one);
  }

  #value(path, field, version) {
    const { random } = this;
    if (field.type === 'struct') return this.#struct(path, field.fields, version);
    if (field.type === 'records') return [this.#batch()];
    const value = this.plausible.valueOf(path, field);
    if (!this.#isAbsurd()) return value;
    return Buffer.isBuffer(value) && random.int(2) === 0 ? mutate(random, value) : random.pick(ABSURD[field.type]);
  }

  #batch() {
    const { random, plausible } = this;
    const either = (value, type) => (this.#isAbsurd() ? random.pick(ABSURD[type]) : value);
    const producer = random.int(2) === 0 && {
      producerId: either(plausible.recall('producerId') ?? 0, 'int64'),
      producerEpoch: either(plausible.recall('producerEpoch') ?? 0, 'int16'),
      baseSequence: either(random.int(2) * this.#sequence++, 'int32'),
      transactional: random.int(2) === 0,
    };
    return batchBytes(random, this.#absurdity > 0 && random.int(2) === 0, { ...producer }, this.now());
  }
}
