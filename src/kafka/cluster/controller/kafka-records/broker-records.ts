import { type MetadataLogRecord, metadataLogRecord } from '../../../protocol/metadata-records.js';
import type { BrokerRegistration } from '../metadata.js';
import type { MetadataView } from '../metadata-image.js';
import type { MetadataLog } from '../metadata-log.js';

/** How a change record spells a flag. 0 leaves it as it was. */
const change = (before: boolean, after: boolean) => Number(after) - Number(before);

export function brokerRecords(next: BrokerRegistration, image: MetadataView, log: MetadataLog): MetadataLogRecord[] {
  const { id: brokerId, epoch: brokerEpoch, rack } = next;
  const before = image.broker(brokerId);
  if (before?.epoch === brokerEpoch) {
    const fenced = change(before.fenced, next.fenced);
    const inControlledShutdown = change(before.inControlledShutdown, next.inControlledShutdown);
    if (fenced === 0 && inControlledShutdown === 0) return [];
    return [
      metadataLogRecord('BrokerRegistrationChangeRecord', { brokerId, brokerEpoch, fenced, inControlledShutdown }),
    ];
  }
  const features = Object.entries(log.format.release.supportedFeatures).map(
    ([name, [minSupportedVersion, maxSupportedVersion]]) => ({ name, minSupportedVersion, maxSupportedVersion }),
  );
  const incarnationId = log.random.fork(`incarnation ${brokerEpoch}`).kafkaUuid();
  const logDirs = [log.directoryIdOf(brokerId)];
  return [metadataLogRecord('RegisterBrokerRecord', { brokerId, brokerEpoch, incarnationId, features, rack, logDirs })];
}
