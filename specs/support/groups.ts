import { expect } from 'vitest';
import { encodeVersioned } from '../../src/kafka/protocol/data.js';
import { metadataAppliedEverywhere } from './configs.js';
import { Errors, errorName } from './raw-client.js';
import { test as base } from './test.js';

export { decodeRecordKey, decodeVersioned, encodeVersioned } from '../../src/kafka/protocol/data.js';

/** A protocol whose metadata is a consumer's subscription. */
export function subscribing(topics, more = {}) {
  return { name: 'range', metadata: encodeVersioned('ConsumerProtocolSubscription', 3, { topics, ...more }) };
}

/** Protocols with these names, each with metadata of its own. */
export function protocols(...names) {
  return names.map((name) => ({ ...subscribing([`for-${name}`]), name }));
}

/** A classic member that takes each step when it is told to. Steps without a result give their error's name. */
export class RawMember {
  id = '';
  generation = -1;

  constructor(connection, groupId, terms) {
    this.connection = connection;
    this.terms = {
      groupId,
      groupInstanceId: null,
      sessionTimeoutMs: 120_000,
      rebalanceTimeoutMs: 120_000,
      protocolType: 'consumer',
      protocols: [subscribing([])],
      ...terms,
    };
  }

  get identity() {
    const { groupId, groupInstanceId } = this.terms;
    return { groupId, groupInstanceId, memberId: this.id, generationId: this.generation };
  }

  async fetchId() {
    const { errorCode, memberId } = await this.connection.call('JoinGroup', this.terms);
    expect(errorName(errorCode)).toBe('MEMBER_ID_REQUIRED');
    this.id = memberId;
  }

  /** Sends JoinGroup, after fetching an id where it needs one. */
  async startJoin(version = 9) {
    if (this.id === '' && this.terms.groupInstanceId === null && version >= 4) await this.fetchId();
    this.joining = this.connection.send('JoinGroup', { ...this.terms, memberId: this.id }, version);
  }

  async finishJoin() {
    const response = await this.joining.answer();
    if (response.errorCode === Errors.NONE) {
      Object.assign(this, {
        id: response.memberId,
        generation: response.generationId,
        protocol: response.protocolName,
      });
    }
    return named(response);
  }

  async join(version) {
    await this.startJoin(version);
    return this.finishJoin();
  }

  /** `assignments` are texts or bytes by member id. */
  startSync(assignments = {}, overrides = {}, version = 5) {
    const request = {
      ...this.identity,
      protocolType: this.terms.protocolType,
      protocolName: this.protocol ?? 'range',
      assignments: Object.entries(assignments).map(([memberId, text]) => ({ memberId, assignment: Buffer.from(text) })),
      ...overrides,
    };
    this.syncing = this.connection.send('SyncGroup', request, version);
  }

  async finishSync() {
    const response = await this.syncing.answer();
    return { ...named(response), text: response.assignment.toString() };
  }

  sync(assignments, overrides, version) {
    this.startSync(assignments, overrides, version);
    return this.finishSync();
  }

  async heartbeat(overrides, version) {
    return errorName((await this.connection.call('Heartbeat', { ...this.identity, ...overrides }, version)).errorCode);
  }

  async leave() {
    const { members } = await this.connection.call('LeaveGroup', { ...this.identity, members: [this.identity] });
    return errorName(members[0].errorCode);
  }

  commit(topic, offset, overrides = {}, version = 9) {
    const sender = { ...this.identity, generationIdOrMemberEpoch: this.generation, ...overrides };
    return commit(this.connection, sender, topic, offset, version);
  }
}

/** One group, through raw connections to its coordinator. */
export class RawGroup {
  static async open(raw, id) {
    return Object.assign(new RawGroup(), { raw, id, connection: await raw.coordinatorOf('group', id) });
  }

  /** Looks for the coordinator again, and moves these members to it. */
  async reconnect(members = [], viaBrokerId = undefined) {
    this.connection = await this.raw.coordinatorOf('group', this.id, viaBrokerId);
    await this.caughtUp();
    for (const member of members) member.connection = await this.raw.connect(this.connection.brokerId);
  }

  /**
   * Waits until reads show all that the coordinator has done. They show only what is replicated, which lags after a
   * join, a timeout or an election. This request is queued as a write, and so waits for the writes before it.
   */
  async caughtUp() {
    await this.offsets({ requireStable: true, topics: [] });
  }

  async member(terms) {
    return new RawMember(await this.raw.connect(this.connection.brokerId), this.id, terms);
  }

  /** Adds a member for each of `terms`, one generation each. The first one leads, and none has synced. */
  async joined(...terms) {
    const members = [];
    for (const each of terms) {
      const newcomer = await this.member(each);
      await newcomer.startJoin();
      if (members.length > 0) await this.reaches('PreparingRebalance');
      for (const member of members) await member.startJoin();
      members.push(newcomer);
      for (const member of members) expect((await member.finishJoin()).error).toBe('NONE');
    }
    return members;
  }

  /** As `joined`, and the members have been assigned 'share 0', 'share 1' and so on. */
  async stable(...terms) {
    const members = await this.joined(...terms);
    const assignments = Object.fromEntries(members.map(({ id }, index) => [id, `share ${index}`]));
    for (const member of members) expect((await member.sync(assignments)).error).toBe('NONE');
    return members;
  }

  async describe(version) {
    await this.caughtUp();
    return named((await this.connection.call('DescribeGroups', { groups: [this.id] }, version)).groups[0]);
  }

  async memberIds() {
    return (await this.describe()).members.map(({ memberId }) => memberId).sort();
  }

  reaches(state) {
    return this.raw.retry(async () => (await this.describe()).groupState === state);
  }

  async delete() {
    return errorName((await this.connection.call('DeleteGroups', { groupsNames: [this.id] })).results[0].errorCode);
  }

  /** Commits for partition 0, as a client that is no member. */
  commit(topic, offset, overrides = {}, version = 9) {
    return commit(this.connection, { groupId: this.id, ...overrides }, topic, offset, version);
  }

  /** Partition 0's offset by topic, or the name of the error in its place. */
  async offsets({ requireStable = false, ...asker } = {}) {
    const request = { groups: [{ groupId: this.id, topics: null, ...asker }], requireStable };
    const [{ errorCode, topics }] = (await this.connection.call('OffsetFetch', request, 9)).groups;
    if (errorCode !== Errors.NONE) return errorName(errorCode);
    const show = ([first]) => (first.errorCode === Errors.NONE ? first.committedOffset : errorName(first.errorCode));
    return Object.fromEntries(topics.map(({ name, partitions }) => [name, show(partitions)]));
  }

  async deleteOffset(topic) {
    const request = { groupId: this.id, topics: [{ name: topic, partitions: [{ partitionIndex: 0 }] }] };
    const { errorCode, topics } = await this.connection.call('OffsetDelete', request);
    return errorName(errorCode || topics[0].partitions[0].errorCode);
  }

  /** Waits until the coordinator's broker tells of the topic, which metadata may take a moment to reach. */
  topicId(name, partitionCount = 1) {
    return this.raw.retry(async () => {
      const request = { topics: [{ name }], allowAutoTopicCreation: false };
      const [topic] = (await this.connection.call('Metadata', request)).topics;
      return topic.partitions.length >= partitionCount && topic.topicId;
    });
  }
}

export async function commit(connection, sender, topic, committedOffset, version) {
  const topics = [{ name: topic, partitions: [{ partitionIndex: 0, committedOffset }] }];
  const response = await connection.call('OffsetCommit', { ...sender, topics }, version);
  return errorName(response.topics[0].partitions[0].errorCode);
}

/** Expects the handle to give up on a group for this reason. A busy cluster may not answer in time to give any. */
export async function expectUnready(kafka, group, reason) {
  const handle = kafka.group(group.id);
  const failure = await group.raw.retry(async () => {
    const outcome = await handle.ready({ timeout: '1s', realTimeout: '2s' }).catch((error) => error);
    return outcome instanceof Error && outcome.cause === undefined ? false : outcome;
  });
  expect(failure?.message).toContain(reason);
}

export function named(response) {
  return { ...response, error: errorName(response.errorCode) };
}

export function idsOf(...members) {
  return members.map(({ id }) => id).sort();
}

/** Adds `group`, a new `RawGroup`, and `newTopic`, which makes a topic that the coordinators know and gives its name. */
export function withGroup(test) {
  return test.extend({
    group: async ({ raw, name }, use) => use(await RawGroup.open(raw, name('group'))),
    newTopic: ({ kafka, raw, name }, use) =>
      use(async (prefix, partitions = 1) => {
        const topic = await kafka.createTopic(name(prefix), { partitions, replicas: 1 });
        await metadataAppliedEverywhere({ kafka, raw });
        return topic.name;
      }),
  });
}

export const test = withGroup(base);
