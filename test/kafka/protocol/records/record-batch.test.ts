import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMPRESSIONS } from '../../../../src/kafka/protocol/compression/compression.js';
import { MalformedError } from '../../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../../src/kafka/protocol/records/build-batch.js';
import { At } from '../../../../src/kafka/protocol/records/layout.js';
import { buildMarker, readMarker } from '../../../../src/kafka/protocol/records/marker.js';
import { readBatches } from '../../../../src/kafka/protocol/records/record-batch.js';
import { bytes, SEED, text } from '../support/arbitraries.js';

const nullable = fc.option(bytes(200));
const headers = fc.array(fc.tuple(text, nullable), { maxLength: 3 });
const record = fc.record({ timestamp: fc.integer({ min: 0, max: 2 ** 42 }), key: nullable, value: nullable, headers });
const records = fc.array(record, { minLength: 1, maxLength: 5 });
const producer = { producerId: fc.maxSafeNat(), producerEpoch: fc.nat(0x7fff) };
const settings = { seed: SEED, numRuns: 30 };

test.for(COMPRESSIONS)('a batch gives back its records and its header with compression %s', (compression) => {
  const options = fc.record({ ...producer, baseSequence: fc.nat(), transactional: fc.boolean() });
  const property = fc.property(records, options, (drafts, { transactional, ...ids }) => {
    const [batch] = readBatches([buildBatch(drafts, { ...ids, transactional, compression }).bytes]);
    expect(batch.records()).toEqual(drafts.map((draft, offset) => ({ ...draft, offset })));
    expect(batch).toMatchObject({
      ...ids,
      compression,
      isTransactional: transactional,
      hasValidCrc: true,
      lastOffset: drafts.length - 1,
      maxTimestamp: Math.max(...drafts.map(({ timestamp }) => timestamp)),
    });
  });
  fc.assert(property, settings);
});

test('stamping moves offsets and times, keeps the checksum right, and leaves the original alone', () => {
  const property = fc.property(records, fc.integer({ min: 0, max: 2 ** 50 }), (drafts, baseOffset) => {
    const batch = buildBatch(drafts);
    const stamped = batch.stamped({ baseOffset, leaderEpoch: 4, maxTimestamp: 99, logAppendTime: true });
    expect(stamped).toMatchObject({ hasValidCrc: true, partitionLeaderEpoch: 4 });
    expect(stamped.records()).toEqual(
      drafts.map((draft, index) => ({ ...draft, offset: baseOffset + index, timestamp: 99 })),
    );
    expect(batch.bytes.equals(buildBatch(drafts).bytes)).toBe(true);
  });
  fc.assert(property, settings);
});

test('damage after the checksum shows in it, and makes records no worse than malformed', () => {
  const property = fc.property(records, fc.constantFrom(...COMPRESSIONS), fc.nat(), (drafts, compression, pick) => {
    const batch = buildBatch(drafts, { compression });
    batch.bytes[At.attributes + (pick % (batch.bytes.length - At.attributes))] ^= 1 << (pick % 8);
    expect(batch.hasValidCrc).toBe(false);
    try {
      batch.records();
    } catch (error) {
      expect(error).toBeInstanceOf(MalformedError);
    }
  });
  fc.assert(property, { ...settings, numRuns: 200 });
});

test('a cut tail is dropped, wherever the cut is', () => {
  const { bytes: one } = buildBatch([{ timestamp: 1 }]);
  const two = Buffer.concat([one, one]);
  for (let length = 0; length <= two.length; length++) {
    expect(readBatches([two.subarray(0, length)])).toHaveLength(Math.floor(length / one.length));
  }
});

test.for([-1, 1, 3])('a batch of two records that claims %i is malformed', (count) => {
  const batch = buildBatch([{ timestamp: 1 }, { timestamp: 2 }]);
  batch.bytes.writeInt32BE(count, At.recordCount);
  expect(() => batch.records()).toThrow(MalformedError);
});

test('a marker has a key of 4 bytes and a value of 6, and reads as it was built', () => {
  const markers = fc.record({ ...producer, committed: fc.boolean(), coordinatorEpoch: fc.nat() });
  const property = fc.property(markers, (marker) => {
    const batch = buildMarker(marker, 5);
    expect(readMarker(batch)).toEqual(marker);
    const [{ key, value }] = batch.records();
    expect([[...key], value.length]).toEqual([[0, 0, 0, marker.committed ? 1 : 0], 6]);
    expect(readMarker(buildBatch([{ timestamp: 5, key, value }]))).toBeUndefined();
  });
  fc.assert(property, settings);
});

function unlessMalformed(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof MalformedError) return 'malformed';
    throw error;
  }
}

test('skimming a batch sees what reading it does, and refuses the same damage', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(4), fc.nat(255))), { maxLength: 2 });
  const small = fc.option(bytes(3));
  const drafts = fc.array(
    fc.record({
      timestamp: fc.nat(),
      key: small,
      value: small,
      headers: fc.array(fc.tuple(fc.constant('h'), small), { maxLength: 2 }),
    }),
    { minLength: 1, maxLength: 3 },
  );
  const property = fc.property(drafts, damage, (drafts, changes) => {
    const batch = buildBatch(drafts);
    const content = batch.bytes.subarray(At.records);
    for (const [at, byte] of changes) content[at % content.length] = byte;
    const skimmed = unlessMalformed(() => {
      const seen = [];
      batch.skim((...outline) => seen.push(outline));
      return seen;
    });
    expect(skimmed).toEqual(
      unlessMalformed(() => batch.records().map(({ offset, timestamp, key }) => [offset, timestamp, key !== null])),
    );
  });
  fc.assert(property, { seed: SEED, numRuns: 1000 });
});
