import type { Uuid } from '../../protocol/tables.js';
import type { Settings } from '../config/setting.js';
import type { TopicView } from '../coordinator-host.js';
import { AclStore } from '../security/acl/acl-store.js';
import { Credentials } from '../security/credentials.js';
import { QuotaStore } from '../security/quota/quota-store.js';
import type { BrokerRegistration, MetadataDelta, MetadataRecord, PartitionState } from './metadata.js';

export interface TopicImage {
  readonly name: string;
  readonly id: Uuid;
  readonly overrides: Settings;
  readonly partitions: readonly PartitionState[];
}

export interface PartitionImage {
  readonly topic: TopicImage;
  readonly partition: number;
  readonly state: PartitionState;
}

/** What one delta touched. */
export interface MetadataChange {
  readonly brokers: number[];
  readonly partitions: PartitionImage[];
  /** Topics that are new or have more partitions. */
  readonly grown: TopicImage[];
  readonly configured: TopicImage[];
  readonly deleted: TopicImage[];
  /** The dynamic settings of the cluster, or of any broker. */
  settings: boolean;
}

export type MetadataView = Omit<MetadataImage, 'apply'>;

export function topicView({ name, id, partitions }: TopicImage): TopicView {
  return { name, id, partitionCount: partitions.length };
}

/** The metadata log up to some offset. Each node replays its own, so a change costs only what it touches. */
export class MetadataImage {
  readonly acls = new AclStore();
  readonly quotas = new QuotaStore();
  readonly credentials = new Credentials();
  private readonly registrations = new Map<number, BrokerRegistration>();
  private readonly byName = new Map<string, TopicImage & { overrides: Settings; partitions: PartitionState[] }>();
  private readonly byId = new Map<Uuid, TopicImage>();
  private readonly settingsByBroker = new Map<number, Settings>();
  private readonly settingsByGroup = new Map<string, Settings>();
  private readonly subscriptions = new Map<string, Settings>();
  private readonly levels: Record<string, number> = {};
  private settings: Settings = {};
  private lastOffset = 0;

  get offset(): number {
    return this.lastOffset;
  }

  /** The dynamic defaults of every broker. */
  get clusterSettings(): Settings {
    return this.settings;
  }

  /** One broker's own dynamic settings. */
  brokerSettings(id: number): Settings {
    return this.settingsByBroker.get(id) ?? {};
  }

  /** A group may have settings before it exists, and keeps them after it is deleted. */
  groupSettings(groupId: string): Settings {
    return this.settingsByGroup.get(groupId) ?? {};
  }

  configuredGroups(): Iterable<string> {
    return this.settingsByGroup.keys();
  }

  /** Subscriptions to clients' metrics, by name. */
  get clientMetrics(): ReadonlyMap<string, Settings> {
    return this.subscriptions;
  }

  /** A feature that is left out is at 0. */
  get featureLevels(): Readonly<Record<string, number>> {
    return this.levels;
  }

  /** In the order of their ids. */
  brokers(): BrokerRegistration[] {
    return [...this.registrations.values()].sort((a, b) => a.id - b.id);
  }

  broker(id: number): BrokerRegistration | undefined {
    return this.registrations.get(id);
  }

  /** A broker that clients are told of. */
  liveBroker(id: number): BrokerRegistration | undefined {
    const broker = this.registrations.get(id);
    return broker?.fenced ? undefined : broker;
  }

  /** Whether a broker may lead, or join an ISR. */
  isActive(id: number): boolean {
    return this.liveBroker(id)?.inControlledShutdown === false;
  }

  topics(): Iterable<TopicImage> {
    return this.byName.values();
  }

  topic(name: string): TopicImage | undefined {
    return this.byName.get(name);
  }

  topicById(id: Uuid): TopicImage | undefined {
    return this.byId.get(id);
  }

  partition(topic: string, partition: number): PartitionState | undefined {
    return this.byName.get(topic)?.partitions[partition];
  }

  partitions(): PartitionImage[] {
    return [...this.topics()].flatMap(partitionsOf);
  }

  apply({ offset, records }: MetadataDelta): MetadataChange {
    const change = emptyChange();
    for (const record of records) this.replay(record, change);
    this.lastOffset = offset;
    return change;
  }

  /** A delta that turns an empty image into this one. */
  snapshot(): MetadataDelta {
    const records: MetadataRecord[] = [{ type: 'cluster-settings', settings: this.settings }];
    for (const [brokerId, settings] of this.settingsByBroker)
      records.push({ type: 'broker-settings', brokerId, settings });
    for (const [groupId, settings] of this.settingsByGroup) records.push({ type: 'group-settings', groupId, settings });
    for (const [name, settings] of this.subscriptions)
      records.push({ type: 'client-metrics-settings', name, settings });
    for (const [name, level] of Object.entries(this.levels)) records.push({ type: 'feature', name, level });
    for (const registration of this.registrations.values()) records.push({ type: 'broker', registration });
    for (const { name: topic, id, overrides, partitions } of this.topics()) {
      records.push({ type: 'topic', topic, id, overrides });
      for (const [partition, state] of partitions.entries())
        records.push({ type: 'partition', topic, partition, state });
    }
    return {
      offset: this.lastOffset,
      records: records.concat(this.credentials.snapshot(), this.acls.records(), this.quotas.records()),
    };
  }

  /** Every topic and partition, as if they were new. */
  asChange(): MetadataChange {
    const topics = [...this.topics()];
    return { ...emptyChange(), partitions: this.partitions(), grown: topics, configured: topics };
  }

  private replay(record: MetadataRecord, change: MetadataChange): void {
    if (record.type === 'broker') {
      this.registrations.set(record.registration.id, record.registration);
      change.brokers.push(record.registration.id);
    } else if (record.type === 'broker-removal') {
      this.registrations.delete(record.brokerId);
      change.brokers.push(record.brokerId);
    } else if (record.type === 'feature') {
      this.levels[record.name] = record.level;
    } else if (record.type === 'client-metrics-settings') {
      setUnlessEmpty(this.subscriptions, record.name, record.settings);
    } else if (record.type === 'cluster-settings') {
      this.settings = record.settings;
      change.settings = true;
    } else if (record.type === 'broker-settings') {
      this.settingsByBroker.set(record.brokerId, record.settings);
      change.settings = true;
    } else if (record.type === 'group-settings') {
      setUnlessEmpty(this.settingsByGroup, record.groupId, record.settings);
    } else if (record.type === 'acl' || record.type === 'acl-removal') {
      this.acls.replay(record);
    } else if (record.type === 'client-quota') {
      this.quotas.replay(record);
    } else if (record.type === 'scram-credential' || record.type === 'delegation-token') {
      this.credentials.replay(record);
    } else if (record.type === 'topic') {
      const { topic: name, id, overrides } = record;
      const topic = this.byName.get(name) ?? { name, id, overrides, partitions: [] };
      topic.overrides = overrides;
      this.byName.set(name, topic);
      this.byId.set(id, topic);
      change.configured.push(topic);
    } else {
      const topic = this.byName.get(record.topic);
      if (!topic) throw new Error(`The metadata log names the topic "${record.topic}" before creating it`);
      if (record.type === 'topic-removal') {
        this.byName.delete(topic.name);
        this.byId.delete(topic.id);
        change.deleted.push(topic);
      } else {
        const { partition, state } = record;
        if (partition === topic.partitions.length && change.grown.at(-1) !== topic) change.grown.push(topic);
        topic.partitions[partition] = state;
        change.partitions.push({ topic, partition, state });
      }
    }
  }
}

export function partitionsOf(topic: TopicImage): PartitionImage[] {
  return topic.partitions.map((state, partition) => ({ topic, partition, state }));
}

function setUnlessEmpty(byName: Map<string, Settings>, name: string, settings: Settings): void {
  if (Object.keys(settings).length > 0) byName.set(name, settings);
  else byName.delete(name);
}

function emptyChange(): MetadataChange {
  return { brokers: [], partitions: [], grown: [], configured: [], deleted: [], settings: false };
}
