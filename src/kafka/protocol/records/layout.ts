import { crc32c } from '../crc32c.js';

/** Where each header field of a version 2 batch starts. */
export const At = {
  baseOffset: 0,
  length: 8,
  partitionLeaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  recordCount: 57,
  records: 61,
} as const;

/** The bytes that a batch's length field does not count. */
export const LOG_OVERHEAD = At.partitionLeaderEpoch;

export const Attribute = {
  compression: 0x07,
  logAppendTime: 0x08,
  transactional: 0x10,
  control: 0x20,
  deleteHorizon: 0x40,
} as const;

export function checksumOf(batch: Buffer): number {
  return crc32c(batch, At.attributes) >>> 0;
}
