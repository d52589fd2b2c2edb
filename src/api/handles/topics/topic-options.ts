import { InvalidOptionError } from '../../../base/errors.js';
import { checkTopicSettings } from '../../../kafka/cluster/config/check-settings.js';
import type { RequestDraft } from '../../../kafka/protocol/apis.js';
import type { Target } from '../../../targets/target.js';
import { checkChoice, checkInteger, checkKeys, invalid, readConfig } from '../arguments.js';
import type { TopicOptions } from '../types.js';

type NewTopic = NonNullable<RequestDraft<'CreateTopics'>['topics']>[number];

const BROKER_DEFAULT = -1;

export function checkTopicName(name: string): void {
  if (typeof name === 'string' && /^[\w.-]{1,249}$/.test(name) && name !== '.' && name !== '..') return;
  throw invalid('name', "a topic name of 1 to 249 letters, digits, '.', '_' and '-'", name);
}

/** Checks the options, and says them as CreateTopics does. */
export function newTopic(name: string, options: TopicOptions, { kind, brokerIds }: Target): NewTopic {
  checkKeys('options', options, ['partitions', 'replicas', 'config']);
  const { partitions, replicas, config = {} } = options;
  if (partitions !== undefined) checkInteger('partitions', partitions, 1);
  const settings = readConfig(config);
  checkTopicSettings(settings, 'config', { mustAct: kind === 'double' });
  const configs = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
  if (Array.isArray(replicas)) {
    checkAssignments(replicas, partitions, brokerIds);
    const assignments = replicas.map((ids, partitionIndex) => ({ partitionIndex, brokerIds: ids }));
    return { name, configs, assignments, numPartitions: BROKER_DEFAULT, replicationFactor: BROKER_DEFAULT };
  }
  if (replicas !== undefined) {
    checkInteger('replicas', replicas, 1);
    if (replicas > brokerIds.length) {
      const problem = `${replicas} replicas need as many brokers, and the cluster has ${brokerIds.length}.`;
      throw new InvalidOptionError('replicas', `${problem} Start it with { brokers: ${replicas} }.`);
    }
  }
  return { name, configs, numPartitions: partitions ?? BROKER_DEFAULT, replicationFactor: replicas ?? BROKER_DEFAULT };
}

function checkAssignments(replicas: number[][], partitions: number | undefined, brokerIds: readonly number[]): void {
  const isList = (ids: number[]) => Array.isArray(ids) && ids.length > 0 && new Set(ids).size === ids.length;
  if (replicas.length === 0 || !replicas.every(isList)) {
    throw invalid('replicas', 'a list of distinct broker ids for each partition, such as [[1, 2], [2, 3]]', replicas);
  }
  for (const id of replicas.flat()) checkChoice('replicas', id, brokerIds);
  if (partitions !== undefined && partitions !== replicas.length) {
    throw invalid('partitions', `${replicas.length}, the number of lists in "replicas"`, partitions);
  }
}
