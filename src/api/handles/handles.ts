import type { WaitOptions } from '../../sim/waits/wait-options.js';
import { checkKeys, invalid, WAIT_OPTION_KEYS } from './arguments.js';
import type { Context } from './context.js';
import { Group } from './groups/group.js';
import { Broker } from './machines/broker.js';
import { Controller } from './machines/controller.js';
import { readMetrics } from './machines/metrics.js';
import { settle } from './quiescence/quiescence.js';
import { createTopic } from './topics/lifecycle.js';
import { Topic } from './topics/topic.js';
import type * as Public from './types.js';

export interface Handles {
  /** A handle: the topic need not exist yet. */
  topic(name: string, codecs?: Public.Codecs): Public.Topic;
  /** Resolves once every live broker knows the topic and its leaders serve. */
  createTopic(name: string, options?: Public.TopicOptions): Promise<Public.Topic>;
  /** A handle: the group need not exist yet. */
  group(id: string): Public.Group;
  broker(id: number): Public.Broker;
  readonly controller: Public.Controller;
  metrics(): Promise<Public.Metrics>;
  /** Waits until dead members and transactions have expired, and nothing was written, committed or rebalanced for `quiet`. */
  settle(options?: WaitOptions): Promise<void>;
}

export function createHandles(context: Context): Handles {
  const { admin, runtime } = context;
  const brokers = new Map<number, Broker>();
  return {
    topic: (name, codecs) => new Topic(context, name, codecs),
    async createTopic(name, options = {}) {
      const topic = new Topic(context, name);
      await createTopic(admin, name, options);
      return topic;
    },
    group: (id) => new Group(context, id),
    broker(id) {
      const { brokerIds } = runtime.target;
      if (!brokerIds.includes(id)) throw invalid('id', `the id of a broker (${brokerIds.join(', ')})`, id);
      const broker = brokers.get(id) ?? new Broker(admin, id);
      brokers.set(id, broker);
      return broker;
    },
    controller: new Controller(admin),
    metrics: () => admin.read("the cluster's metrics", () => readMetrics(admin)),
    async settle(options = {}) {
      checkKeys('options', options, WAIT_OPTION_KEYS);
      runtime.lateWrites.simulatedMayAct();
      await settle(context, options);
    },
  };
}
