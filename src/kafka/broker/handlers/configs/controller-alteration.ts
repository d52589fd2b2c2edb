import { applyChanges, type Change } from '../../../cluster/config/changes.js';
import { subscriptionRefusal } from '../../../cluster/config/client-metrics.js';
import { groupConfigProblem, groupSettings } from '../../../cluster/config/group-config.js';
import { ResourceType } from '../../../cluster/config/resource-types.js';
import { brokerSettings, type Setting, type Settings, topicSettings } from '../../../cluster/config/setting.js';
import { topicConfigProblem } from '../../../cluster/config/topic-config.js';
import { MIN_ISR } from '../../../cluster/controller/config-control.js';
import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal, unknownTopic } from '../../../cluster/controller/refusal.js';
import { type Resource, type Scope, scopeOf } from './resources.js';

const MAX_VALUE_LENGTH = 32_767;

export interface Alteration extends Resource {
  readonly configs: readonly Change[];
}

export interface AlterOptions {
  readonly validateOnly: boolean;
  /** Whether settings that are not mentioned are dropped. */
  readonly replaces: boolean;
}

/** The settings of one resource, as the controller keeps them. */
interface Store {
  readonly known: ReadonlyMap<string, Setting>;
  readonly current: Settings;
  refusal(next: Settings): Refusal | undefined;
  write(next: Settings): void;
}

export function alterAtController(
  controller: Controller,
  brokerId: number,
  alteration: Alteration,
  { replaces, validateOnly }: AlterOptions,
): Refusal | undefined {
  const scope = scopeOf(alteration, brokerId);
  if (scope instanceof Refusal) {
    // The operations are tried before the name is looked at.
    const next = applyChanges(
      {},
      alteration.configs,
      alteration.resourceType === ResourceType.topic ? topicSettings : new Map(),
    );
    if (typeof next === 'string') return invalidConfig(next);
    if (alteration.resourceType !== ResourceType.topic || alteration.resourceName !== '') return scope;
    return new Refusal('INVALID_REQUEST', "To change all topics' defaults, change the cluster's settings.");
  }
  const store = storeOf(controller, scope, alteration);
  const next = applyChanges(replaces ? {} : store.current, alteration.configs, store.known);
  if (typeof next === 'string') return invalidConfig(next);
  const tooLong = Object.entries(next).find(([, value]) => value.length > MAX_VALUE_LENGTH);
  if (tooLong) return invalidConfig(`"${tooLong[0]}" may have ${MAX_VALUE_LENGTH} characters at most.`);
  const refusal = store.refusal(next);
  if (!refusal && !validateOnly) store.write(next);
  return refusal;
}

function storeOf(controller: Controller, scope: Scope, { resourceName: name, configs: changes }: Alteration): Store {
  const { config, configs, image, usesElr } = controller;
  const breaksElr = (breaks: boolean) =>
    invalidConfig(
      usesElr &&
        breaks &&
        `With eligible leader replicas, the cluster must have a "${MIN_ISR}", and no broker its own.`,
    );
  if (scope === 'topic') {
    const topic = image.topic(name);
    return {
      known: topicSettings,
      current: topic?.overrides ?? {},
      refusal: (next) => invalidConfig(topicConfigProblem(next)) ?? (topic ? undefined : unknownTopic(name)),
      write: (next) => topic && configs.setTopicOverrides(topic, next),
    };
  }
  if (scope === 'group') {
    return {
      known: groupSettings,
      current: image.groupSettings(name),
      refusal: (next) => invalidConfig(groupConfigProblem(config, next)),
      write: (next) => configs.setGroupSettings(name, next),
    };
  }
  if (scope === 'client-metrics') {
    return {
      // Kafka's controller does not know which of these are lists, so none can be appended to.
      known: new Map(),
      current: image.clientMetrics.get(name) ?? {},
      refusal: subscriptionRefusal,
      write: (next) => configs.setClientMetrics(name, next),
    };
  }
  if (scope === 'cluster') {
    return {
      known: brokerSettings,
      current: image.clusterSettings,
      refusal: (next) => breaksElr(!(MIN_ISR in next)),
      write: (next) => configs.setClusterSettings(next),
    };
  }
  return {
    known: brokerSettings,
    current: image.brokerSettings(Number(name)),
    refusal: () => breaksElr(changes.some((change) => change.name === MIN_ISR)),
    write: (next) => configs.setBrokerSettings(Number(name), next),
  };
}

function invalidConfig(problem: string | false | undefined): Refusal | undefined {
  return problem ? new Refusal('INVALID_CONFIG', problem) : undefined;
}
