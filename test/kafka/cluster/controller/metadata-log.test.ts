import { expect, test } from 'vitest';
import { Random } from '../../../../src/base/random.js';
import { readMetadataLog } from '../../../../src/kafka/cluster/controller/kafka-records/read-metadata-log.js';
import { MetadataLog, RETAINED_CHANGES } from '../../../../src/kafka/cluster/controller/metadata-log.js';
import { RELEASES } from '../../../../src/kafka/cluster/releases/releases.js';

test('a long log drops its oldest changes, and still tells the rest as changes', () => {
  const format = {
    clusterId: 'id',
    controllerId: 1000,
    release: RELEASES['4.3'],
    featureLevels: { 'group.version': 1 },
  };
  const log = new MetadataLog(format, new Random(0));
  const total = 2 * RETAINED_CHANGES;
  for (let count = 1; count <= total; count++) {
    log.append([
      { type: 'topic', topic: 'orders', id: 'id', overrides: { 'flush.ms': '1', 'segment.ms': String(count) } },
    ]);
  }
  const records = readMetadataLog(log);
  expect(records).toHaveLength(RETAINED_CHANGES + 1);
  expect(new Set(records.map(({ type, name }) => `${type} ${name}`))).toEqual(new Set(['ConfigRecord segment.ms']));
  expect(records.at(-1).value).toBe(String(total));
});
