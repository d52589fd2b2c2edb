import type { Settings } from '../config/setting.js';
import type { ControllerCore } from './controller-core.js';
import type { Elections } from './elections.js';
import type { MetadataRecord } from './metadata.js';
import { type PartitionImage, partitionsOf, type TopicImage } from './metadata-image.js';

export const MIN_ISR = 'min.insync.replicas';

/** Replaces dynamic settings, which must have been checked. Every broker applies them when it hears. */
export class ConfigControl {
  constructor(private readonly controller: ControllerCore & { readonly elections: Elections }) {}

  activate(): void {
    const { config, image, usesElr } = this.controller;
    config.setDynamic(image.clusterSettings);
    if (usesElr) this.pinMinIsr();
  }

  /** Eligible leader replicas are safe only if all nodes agree on the minimum ISR, so it is pinned in the metadata. */
  pinMinIsr(): void {
    const { config, image } = this.controller;
    if (!(MIN_ISR in image.clusterSettings)) {
      this.setClusterSettings({ ...image.clusterSettings, [MIN_ISR]: config.text(MIN_ISR) ?? '1' });
    }
    for (const { id } of image.brokers()) {
      const { [MIN_ISR]: own, ...others } = image.brokerSettings(id);
      if (own !== undefined) this.setBrokerSettings(id, others);
    }
  }

  setTopicOverrides(topic: TopicImage, overrides: Settings): void {
    const record = { type: 'topic', topic: topic.name, id: topic.id, overrides } as const;
    this.commit(record, partitionsOf(topic), overrides[MIN_ISR] !== topic.overrides[MIN_ISR]);
  }

  setClusterSettings(settings: Settings): void {
    const { image } = this.controller;
    const changesMinIsr = settings[MIN_ISR] !== image.clusterSettings[MIN_ISR];
    this.commit({ type: 'cluster-settings', settings }, image.partitions(), changesMinIsr);
  }

  setBrokerSettings(brokerId: number, settings: Settings): void {
    this.controller.commit([{ type: 'broker-settings', brokerId, settings }]);
  }

  setGroupSettings(groupId: string, settings: Settings): void {
    this.controller.commit([{ type: 'group-settings', groupId, settings }]);
  }

  setClientMetrics(name: string, settings: Settings): void {
    this.controller.commit([{ type: 'client-metrics-settings', name, settings }]);
  }

  private commit(record: MetadataRecord, affected: readonly PartitionImage[], changesMinIsr: boolean): void {
    // Under another minimum the high watermark may move, and leave the eligible replicas behind.
    const forgetElr = affected
      .filter(({ state }) => changesMinIsr && state.elr.length > 0)
      .map(({ topic, partition, state }): MetadataRecord => {
        const cleared = { ...state, elr: [], partitionEpoch: state.partitionEpoch + 1 };
        return { type: 'partition', topic: topic.name, partition, state: cleared };
      });
    this.controller.commit([record, ...forgetElr]);
    this.controller.elections.schedule(affected);
  }
}
