import type { Random } from '../../../base/random.js';
import type { Uuid } from '../../protocol/tables.js';
import type { FeatureLevels } from '../features.js';
import type { Release } from '../releases/release.js';
import type { MetadataDelta, MetadataRecord } from './metadata.js';
import { type MetadataChange, MetadataImage, type MetadataView } from './metadata-image.js';

/** At least this many changes stay readable. Older ones go into a snapshot, so that a long run stays bounded. */
export const RETAINED_CHANGES = 5000;

/** What a cluster's storage was formatted with. */
export interface ClusterFormat {
  readonly clusterId: string;
  readonly controllerId: number;
  readonly release: Release;
  readonly featureLevels: FeatureLevels;
}

/** The controller's disk, which outlives it. */
export class MetadataLog {
  /** Goes up each time a controller becomes active. */
  quorumEpoch = 0;
  nextProducerId = 0;
  private readonly latest = new MetadataImage();
  private readonly subscribers = new Set<(delta: MetadataDelta) => void>();
  private readonly retained: MetadataDelta[];
  private dropped: MetadataImage | undefined;

  constructor(
    readonly format: ClusterFormat,
    /** Topic ids come from here, so that a restarted controller does not repeat them. */
    readonly random: Random,
  ) {
    const bootstrap = { offset: 0, records: featureRecords(format.featureLevels).filter(isOn) };
    this.latest.apply(bootstrap);
    this.retained = [bootstrap];
  }

  get image(): MetadataView {
    return this.latest;
  }

  /** Of the directory in which a node keeps its copy of this log, and a broker its partitions. */
  directoryIdOf(nodeId: number): Uuid {
    return this.random.fork(`directory of ${nodeId}`).kafkaUuid();
  }

  append(records: readonly MetadataRecord[]): MetadataChange {
    const delta = { offset: this.latest.offset + 1, records };
    const change = this.latest.apply(delta);
    if (this.retained.push(delta) === 2 * RETAINED_CHANGES) {
      this.dropped ??= new MetadataImage();
      for (const old of this.retained.splice(0, RETAINED_CHANGES)) this.dropped.apply(old);
    }
    for (const subscriber of this.subscribers) subscriber(delta);
    return change;
  }

  /** Visits each retained record, with the metadata as it was just before. */
  replay(visit: (record: MetadataRecord, before: MetadataView) => void): void {
    const image = new MetadataImage();
    if (this.dropped) image.apply(this.dropped.snapshot());
    for (const { offset, records } of this.retained) {
      for (const record of records) {
        visit(record, image);
        image.apply({ offset, records: [record] });
      }
    }
  }

  /** Returns a function that ends the subscription. */
  subscribe(subscriber: (delta: MetadataDelta) => void): () => void {
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }
}

function isOn(record: MetadataRecord): boolean {
  return record.type === 'feature' && record.level > 0;
}

export function featureRecords(levels: FeatureLevels): MetadataRecord[] {
  return Object.entries(levels).map(([name, level]) => ({ type: 'feature', name, level }));
}
