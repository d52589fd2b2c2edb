import { type MetadataLogRecord, metadataLogRecord } from '../../../protocol/metadata-records.js';
import { ResourceType } from '../../config/resource-types.js';
import type { Settings } from '../../config/setting.js';
import type { MetadataRecord } from '../metadata.js';
import type { MetadataView } from '../metadata-image.js';
import type { MetadataLog } from '../metadata-log.js';
import { brokerRecords } from './broker-records.js';
import { partitionRecord } from './partition-record.js';
import { securityRecord } from './security-record.js';

/** The model's records hold whole states, and Kafka's hold changes. This tells the former as the latter. */
export function readMetadataLog(log: MetadataLog): MetadataLogRecord[] {
  const records: MetadataLogRecord[] = [];
  log.replay((record, before) => records.push(...translate(record, before, log)));
  // The model's lists are shared, and a test may sort what it is given.
  return structuredClone(records);
}

function translate(record: MetadataRecord, before: MetadataView, log: MetadataLog): MetadataLogRecord[] {
  switch (record.type) {
    case 'feature':
      return [metadataLogRecord('FeatureLevelRecord', { name: record.name, featureLevel: record.level })];
    case 'broker':
      return brokerRecords(record.registration, before, log);
    case 'broker-removal': {
      const { brokerId } = record;
      return [metadataLogRecord('UnregisterBrokerRecord', { brokerId, brokerEpoch: before.broker(brokerId)?.epoch })];
    }
    case 'cluster-settings':
      return configRecords('broker', '', before.clusterSettings, record.settings);
    case 'broker-settings':
      return configRecords('broker', String(record.brokerId), before.brokerSettings(record.brokerId), record.settings);
    case 'group-settings':
      return configRecords('group', record.groupId, before.groupSettings(record.groupId), record.settings);
    case 'client-metrics-settings':
      return configRecords('clientMetrics', record.name, before.clientMetrics.get(record.name), record.settings);
    case 'topic': {
      const existing = before.topic(record.topic);
      const creation = existing ? [] : [metadataLogRecord('TopicRecord', { name: record.topic, topicId: record.id })];
      return [...creation, ...configRecords('topic', record.topic, existing?.overrides, record.overrides)];
    }
    case 'topic-removal':
      return [metadataLogRecord('RemoveTopicRecord', { topicId: before.topic(record.topic)?.id })];
    case 'partition':
      return [partitionRecord(record, before, log)];
    default:
      return [securityRecord(record)];
  }
}

function configRecords(
  type: keyof typeof ResourceType,
  resourceName: string,
  before: Settings | undefined,
  after: Settings,
): MetadataLogRecord[] {
  const resourceType = ResourceType[type];
  return Object.keys({ ...before, ...after })
    .filter((name) => before?.[name] !== after[name])
    .map((name) => metadataLogRecord('ConfigRecord', { resourceType, resourceName, name, value: after[name] ?? null }));
}
