import { setTimeout } from 'node:timers/promises';
import { Errors, errorName } from '../../../kafka/protocol/error-codes.js';
import type { Connection } from './connection.js';
import { removeMembers } from './remove-members.js';
import type { Service } from './service.js';

const [CLIENT_METRICS, GROUP] = [16, 32];
const TIMEOUT_MS = 30_000;
const ROUNDS = 5;
const PAUSE_MS = 500;
const BATCH_SIZE = 100;
const GONE: readonly number[] = [Errors.NONE, Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.GROUP_ID_NOT_FOUND];

/** What became of one thing. */
interface Removal {
  readonly kind: 'topic' | 'group' | 'setting' | 'transaction';
  readonly name: string;
  readonly errorCode: number;
}
type Step = (broker: Connection, isOwn: (name: string) => boolean) => AsyncIterable<Removal>;

/** Deletes what has `tag` in its name, and nothing else. `left` says what would not go. It never throws. */
export async function cleanUp(service: Service, tag: string): Promise<{ deleted: string; left: string[] }> {
  const gone = { topic: new Set(), group: new Set(), setting: new Set(), transaction: new Set() };
  const left = new Set<string>();

  async function take(step: Step, brokerId: number): Promise<boolean> {
    let isClean = true;
    const broker = await service.connect(brokerId);
    try {
      for await (const { kind, name, errorCode } of step(broker, (one) => one.includes(tag))) {
        isClean = false;
        if (GONE.includes(errorCode)) gone[kind].add(name);
        else left.add(`${kind} ${name}: ${errorName(errorCode)}`);
      }
    } catch (error) {
      left.add(`broker ${brokerId}: ${(error as Error).message}`);
    }
    broker.close();
    return isClean;
  }

  const { brokerIds } = service;
  const steps = [
    ...[abortTransactions, deleteGroups].flatMap((step) => brokerIds.map((id) => [step, id] as const)),
    ...[deleteSettings, deleteTopics].map((step) => [step, Number(brokerIds[0])] as const),
  ];
  try {
    // Until a round finds nothing, since a topic may still be on its way, and a group may take a moment to empty.
    for (let round = 1, isClean = false; !isClean && round <= ROUNDS; round++) {
      await setTimeout(PAUSE_MS);
      left.clear();
      isClean = true;
      for (const [step, brokerId] of steps) isClean = (await take(step, brokerId)) && isClean;
    }
  } catch (error) {
    left.add((error as Error).message);
  }
  const count = (kind: Removal['kind']) => `${gone[kind].size} ${kind}${gone[kind].size === 1 ? '' : 's'}`;
  return { deleted: `${count('topic')} and ${count('group')}`, left: [...left] };
}

/** An open transaction would hold back the coordinator's log until its timeout. */
const abortTransactions: Step = async function* (broker, isOwn) {
  if (broker.versionOf('ListTransactions') < 0) return;
  const { transactionStates } = await broker.call('ListTransactions', { stateFilters: ['Ongoing'] });
  for (const name of transactionStates.map(({ transactionalId }) => transactionalId).filter(isOwn)) {
    const { errorCode } = await broker.call('InitProducerId', {
      transactionalId: name,
      transactionTimeoutMs: TIMEOUT_MS,
    });
    // That error says that the abort has begun.
    yield {
      kind: 'transaction',
      name,
      errorCode: errorCode === Errors.CONCURRENT_TRANSACTIONS ? Errors.NONE : errorCode,
    };
  }
};

const deleteGroups: Step = async function* (broker, isOwn) {
  const groups = (await broker.call('ListGroups', {})).groups.filter(({ groupId }) => isOwn(groupId));
  if (groups.length === 0) return;
  for (const group of groups) if (group.groupState !== 'Empty') await removeMembers(broker, group);
  const { results } = await broker.call('DeleteGroups', { groupsNames: groups.map(({ groupId }) => groupId) });
  for (const { groupId, errorCode } of results) yield { kind: 'group', name: groupId, errorCode };
};

const deleteSettings: Step = async function* (broker, isOwn) {
  if (broker.versionOf('ListConfigResources') < 1) return;
  const { configResources } = await broker.call('ListConfigResources', { resourceTypes: [CLIENT_METRICS, GROUP] });
  const own = configResources.filter(({ resourceName }) => isOwn(resourceName));
  for (let at = 0; at < own.length; at += BATCH_SIZE) {
    // The older API replaces all of a resource's settings, here by none.
    const { responses } = await broker.call('AlterConfigs', { resources: own.slice(at, at + BATCH_SIZE) });
    for (const { resourceName, errorCode } of responses) yield { kind: 'setting', name: resourceName, errorCode };
  }
};

const deleteTopics: Step = async function* (broker, isOwn) {
  const own = (await broker.call('Metadata', { topics: null })).topics.map(({ name }) => name ?? '').filter(isOwn);
  for (let at = 0; at < own.length; at += BATCH_SIZE) {
    const topicNames = own.slice(at, at + BATCH_SIZE);
    const request = { topicNames, topics: topicNames.map((name) => ({ name })), timeoutMs: TIMEOUT_MS };
    const { responses } = await broker.call('DeleteTopics', request);
    for (const { name, errorCode } of responses) yield { kind: 'topic', name: name ?? '', errorCode };
  }
};
