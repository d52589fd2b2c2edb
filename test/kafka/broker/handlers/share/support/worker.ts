import { BrokerConnection } from '../../../../../../src/kafka/broker/connection.js';
import { createRequest } from '../../../../../../src/kafka/protocol/apis.js';
import { errorName } from '../../../../../../src/kafka/protocol/error-codes.js';
import { BROKERS } from '../../../simulation/support/world.js';
import { GROUP, Member } from '../../groups/support/member.js';

export const [ACCEPT, RELEASE, REJECT, RENEW] = [1, 2, 3, 4];
const VERDICTS = [ACCEPT, ACCEPT, ACCEPT, RELEASE, RELEASE, REJECT, RENEW];

/** A member of a share group. It fetches from one of its partitions at a time, works a while, and acknowledges. */
export class Worker extends Member {
  id = this.world.random.kafkaUuid();
  epoch = 0;
  #sessions = new Map();

  start() {
    this.#heartbeat();
    this.#fetch();
  }

  /** Its sockets close, as when a process ends. */
  crash() {
    super.crash();
    for (const brokerId of this.#sessions.keys()) this.#hangUp(brokerId);
  }

  goodbye() {
    return ['ShareGroupHeartbeat', { groupId: GROUP, memberId: this.id, memberEpoch: -1 }];
  }

  #heartbeat(isFull = true) {
    const body = {
      groupId: GROUP,
      memberId: this.id,
      memberEpoch: this.epoch,
      subscribedTopicNames: isFull ? this.topics : null,
    };
    this.request('ShareGroupHeartbeat', body, (error, response) => {
      if (error === 'UNKNOWN_MEMBER_ID' || error === 'FENCED_MEMBER_EPOCH')
        Object.assign(this, { epoch: 0, owned: [] });
      if (error !== 'NONE') return this.after(500, () => this.#heartbeat());
      this.epoch = response.memberEpoch;
      this.owned = response.assignment?.topicPartitions.flatMap(({ partitions }) => partitions) ?? this.owned;
      this.after(response.heartbeatIntervalMs, () => this.#heartbeat(false));
    });
  }

  #fetch() {
    const { random, cluster } = this.world;
    const again = () => this.after(random.int(1000), () => this.#fetch());
    if (this.owned.length === 0) return again();
    const partition = random.pick(this.owned);
    // Any broker may be asked for the leader, also one that is out of date.
    const metadata = cluster.broker(random.pick(BROKERS))?.metadata ?? cluster.metadata;
    const broker = cluster.broker(metadata.partition(this.topics[0], partition).leader);
    if (!broker) return again();
    this.#acquire({ broker, partition }, [], again);
  }

  #acquire(place, verdicts, done) {
    const { random } = this.world;
    const { ledger, topicId, partitionCount } = this.run;
    const limits = {
      maxWaitMs: 2000,
      minBytes: 1,
      maxRecords: 1 + random.int(6),
      batchSize: 3,
      shareAcquireMode: random.int(2),
    };
    const partitions = Array.from({ length: partitionCount }, (_, index) => index).filter(
      (index) => index !== place.partition,
    );
    const fetch = ledger.fetching(place);
    this.#send(
      place,
      'ShareFetch',
      { ...limits, forgottenTopicsData: [{ topicId, partitions }] },
      verdicts,
      (answer) => {
        if (answer?.acknowledgeErrorCode === 0) ledger.confirmed(place, verdicts);
        const offsets = (answer?.acquiredRecords ?? []).flatMap((acquired) => ledger.acquired(this, fetch, acquired));
        this.#work(place, offsets, done);
      },
    );
  }

  #work(place, offsets, done) {
    const { random, reached } = this.world;
    const { ledger, isStormy } = this.run;
    if (offsets.length === 0) return done();
    this.after(random.int(isStormy ? random.pick([500, 500, 40_000]) : 500), () => {
      if (!this.#sessions.has(place.broker.id)) return done();
      const verdicts = offsets.map((offset) => ({ offset, type: random.pick(VERDICTS) }));
      const renewed = verdicts.filter(({ type }) => type === RENEW).map(({ offset }) => offset);
      ledger.acknowledging(this, place, verdicts);
      if (renewed.length === 0 && random.int(2) === 0) return this.#acquire(place, verdicts, done);
      this.#send(place, 'ShareAcknowledge', { isRenewAck: renewed.length > 0 }, verdicts, (answer) => {
        if (answer?.errorCode !== 0) return done();
        if (renewed.length > 0) reached.add('renewed');
        ledger.confirmed(place, verdicts);
        this.#work(place, renewed, done);
      });
    });
  }

  /** `handle` gets the partition's part of the answer, if there is one, at the moment that the broker sends it. */
  #send({ broker, partition }, api, fields, verdicts, handle) {
    const acknowledgementBatches = verdicts.map(({ offset, type }) => ({
      firstOffset: offset,
      lastOffset: offset,
      acknowledgeTypes: [type],
    }));
    const session = this.#sessions.get(broker.id) ?? this.#dial(broker);
    const topics = [{ topicId: this.run.topicId, partitions: [{ partitionIndex: partition, acknowledgementBatches }] }];
    const body = { groupId: GROUP, memberId: this.id, shareSessionEpoch: session.epoch++, topics, ...fields };
    session.onClose = () => handle(undefined);
    session.connection.handle(createRequest(api, body), (response) => {
      session.onClose = undefined;
      const answer = response.body.responses[0]?.partitions[0];
      const error = errorName(response.body.errorCode || (answer?.errorCode ?? 0));
      this.world.reached.add(`${api} ${error}`);
      this.world.note({
        api,
        from: this.id,
        broker: broker.id,
        partition,
        error,
        acknowledgementBatches,
        acquired: answer?.acquiredRecords,
      });
      handle(answer);
      if (response.body.errorCode !== 0) this.#hangUp(broker.id);
    });
    this.world.clock.flush();
  }

  #dial(broker) {
    const client = {
      owner: { presence: 'simulated' },
      addressOf: (port) => ({ host: 'kafka', port }),
      closed: () => this.#hangUp(broker.id),
    };
    const session = { epoch: 0, connection: new BrokerConnection(broker, client) };
    this.#sessions.set(broker.id, session);
    return session;
  }

  #hangUp(brokerId) {
    const { connection, onClose } = this.#sessions.get(brokerId);
    this.#sessions.delete(brokerId);
    this.run.ledger.hungUp(this, brokerId);
    connection.close();
    onClose?.();
  }
}
