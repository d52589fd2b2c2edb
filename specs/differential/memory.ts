import { ZERO_UUID } from '../../src/kafka/protocol/tables.js';

const DAY_MS = 86_400_000;
const CLASSIC_MEMBER_ID = /^(.*)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const KAFKA_UUID = /^[\w-]{22}$/;

/** What one side has answered so far. Steps take ids from it, and the comparison takes the labels that stand for them. */
export class Memory {
  /** By name: `id`, the `formerId` of a namesake, `partitions`, and the `ends` that Produce has shown. */
  topics = new Map();
  #actors = new Map();
  #labels = new Map();
  #counts = new Map();

  /** `prefix` starts every name of this run of the sequence. */
  constructor(side, { prefix, startedAt, brokerId }) {
    Object.assign(this, { side, prefix, startedAt, brokerId });
    /** Records are dated from here, where no time that a broker makes up can be. */
    this.yesterday = startedAt - DAY_MS;
  }

  /** What a client would keep: its producer id, its member id, its sessions. */
  actor(name) {
    if (!this.#actors.has(name)) this.#actors.set(name, {});
    return this.#actors.get(name);
  }

  /** An id that this side has not handed out stays as it is. */
  labelOf(kind, id) {
    return this.#labels.get(`${kind} ${id}`) ?? id;
  }

  learn({ api, body, answer, actor }) {
    if (api === 'CreateTopics' || api === 'Metadata') {
      for (const topic of answer.topics) this.#learnTopic(topic, body.validateOnly);
    }
    if ((api === 'InitProducerId' || api === 'EndTxn') && answer.errorCode === 0 && answer.producerId >= 0) {
      this.#label('producer', answer.producerId, 'producer');
    }
    if (api === 'Fetch' && answer.sessionId !== 0) this.#label('session', answer.sessionId, 'session');
    if (api === 'JoinGroup') for (const { memberId } of [answer, ...answer.members]) this.#learnClassicMember(memberId);
    if (api === 'DescribeGroups' || api === 'ConsumerGroupDescribe') {
      for (const { memberId } of answer.groups.flatMap(({ members }) => members)) this.#learnClassicMember(memberId);
    }
    if (api === 'ConsumerGroupHeartbeat' && body.memberId === '' && KAFKA_UUID.test(answer.memberId)) {
      this.#label('member', answer.memberId, `member ${actor}`);
    }
    if (api === 'JoinGroup' && KAFKA_UUID.test(answer.memberId))
      this.#label('member', answer.memberId, `member ${actor}`);
  }

  #learnTopic({ name, topicId, errorCode, partitions, numPartitions }, isOnlyValidated) {
    if (errorCode !== 0 || topicId === ZERO_UUID || !name.startsWith(this.prefix)) return;
    this.#label('topic', topicId, `id of ${name}`);
    if (isOnlyValidated) return;
    const known = this.topics.get(name);
    if (known?.id !== topicId) this.topics.set(name, { id: topicId, formerId: known?.id, ends: [] });
    this.topics.get(name).partitions = partitions?.length ?? numPartitions;
  }

  /** Its label keeps the client or instance id that it starts with. */
  #learnClassicMember(memberId) {
    const start = CLASSIC_MEMBER_ID.exec(memberId)?.[1];
    if (start !== undefined) this.#label('member', memberId, `member ${start}`);
  }

  #label(kind, id, meaning) {
    if (this.#labels.has(`${kind} ${id}`)) return;
    const count = (this.#counts.get(meaning) ?? 0) + 1;
    this.#counts.set(meaning, count);
    this.#labels.set(`${kind} ${id}`, `<${meaning} #${count}>`);
  }
}
