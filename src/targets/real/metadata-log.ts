import type { Address } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import { METADATA_TOPIC } from '../../kafka/cluster/controller/topic-names.js';
import { Errors, errorName } from '../../kafka/protocol/error-codes.js';
import { decodeMetadataRecord, type MetadataLogRecord } from '../../kafka/protocol/metadata-records.js';
import { readBatches } from '../../kafka/protocol/records/record-batch.js';
import { ask } from './probe.js';

const METADATA_TOPIC_ID = 'AAAAAAAAAAAAAAAAAAAAAQ';
const MAX_BYTES = 8 * 1024 * 1024;

/** Reads a controller's log as an observer of its quorum would. */
export async function fetchMetadataLog(controller: Address): Promise<MetadataLogRecord[]> {
  const topics = [{ topicName: METADATA_TOPIC, partitions: [{ partitionIndex: 0 }] }];
  const quorum = (await ask(controller, 'DescribeQuorum', { topics })).topics[0]?.partitions[0];
  if (quorum?.errorCode !== Errors.NONE) throw unreadable('the controller does not lead its quorum');
  const records: MetadataLogRecord[] = [];
  let position = { fetchOffset: 0, lastFetchedEpoch: 0 };
  while (position.fetchOffset < quorum.highWatermark) {
    const partitions = [{ ...position, currentLeaderEpoch: quorum.leaderEpoch, partitionMaxBytes: MAX_BYTES }];
    const request = { maxBytes: MAX_BYTES, topics: [{ topicId: METADATA_TOPIC_ID, partitions }] };
    const response = await ask(controller, 'Fetch', request);
    const part = response.responses[0]?.partitions[0];
    const errorCode = part?.errorCode ?? response.errorCode;
    if (errorCode !== Errors.NONE) throw unreadable(`the controller answered ${errorName(errorCode)}`);
    const batches = readBatches(part?.records ?? []);
    if (batches.length === 0) throw unreadable('the controller offers only a snapshot, as it does after an hour');
    for (const batch of batches) {
      position = { fetchOffset: batch.lastOffset + 1, lastFetchedEpoch: batch.partitionLeaderEpoch };
      if (batch.isControl) continue;
      records.push(...batch.records().flatMap(({ value }) => (value && decodeMetadataRecord(value)) ?? []));
    }
  }
  return records;
}

function unreadable(reason: string): KafkaDoubleError {
  return new KafkaDoubleError(`Cannot read the metadata log: ${reason}.`);
}
