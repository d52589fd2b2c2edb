import { expect, test } from 'vitest';
import {
  decodeRecordKey,
  decodeVersioned,
  encodeRecordKey,
  encodeVersioned,
} from '../../../src/kafka/protocol/data.js';

test('a record key starts with its type, and is read only by who expects that type', () => {
  const data = { group: 'g', topic: 't', partition: 2 };
  const bytes = encodeRecordKey('OffsetCommitKey', data);
  expect(bytes.toString('hex')).toBe('0001' + '000167' + '000174' + '00000002');
  expect(decodeRecordKey(['GroupMetadataKey', 'OffsetCommitKey'], bytes)).toEqual({ name: 'OffsetCommitKey', data });
  expect(decodeRecordKey(['GroupMetadataKey'], bytes)).toBeUndefined();
});

test('a value of a newer version is read as the newest known', () => {
  const known = encodeVersioned('ConsumerProtocolSubscription', 3, { topics: ['t'], rackId: 'r' });
  const newer = Buffer.concat([Buffer.of(0, 9), known.subarray(2), Buffer.from('more')]);
  expect(decodeVersioned('ConsumerProtocolSubscription', newer)).toMatchObject({
    version: 9,
    data: { topics: ['t'], rackId: 'r' },
  });
});

test('a value of a negative version is malformed', () => {
  expect(() => decodeVersioned('ConsumerProtocolSubscription', Buffer.of(0xff, 0xff, 0, 0))).toThrow(
    expect.objectContaining({ name: 'MalformedError' }),
  );
});
