import { COMPRESSIONS, compress, compressionId } from '../../../src/kafka/protocol/compression/compression.js';
import { MalformedError } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { At, checksumOf, LOG_OVERHEAD } from '../../../src/kafka/protocol/records/layout.js';
import { readBatches } from '../../../src/kafka/protocol/records/record-batch.js';
import { ABSURD, mutate } from './absurd.js';

/** The double only ever stores zstd blocks, so these records were compressed by the reference encoder. */
const REAL_ZSTD = Buffer.from(
  'KLUv/WSpA2UJAJZRNB4AeXNGR+UGW6uqVhASSrC7iYiI5dXb82puXv19kQExACoAKQCB3biZNtpQJ22bViTe3qWsdvqIXKaVSiGQyZIR3oBdzGahT8mZPin33KZlG8m9e3dfjsK7Ad/NsOq9mPRWSMi8E7vXVnkjZLwPGLwN9N2FWG/CRe/BnLcAVvIONyW++8LqXSm9J5x3vOT9Zrwn9cFbsnux3h2R9YZg9H7UeTuivKsr3gFx3h5M3h0abw6s4L3ZjXu9WzPrncEcvTG7b615X6S8LQ864l3ZnVthTqgR4JGAjmJrmAOgl6QNETQcXFAEYkWCSQ+FEKcezKlHh8v8U6HDO9rXd+zNyskTXDsRJpBQJiCsXNhDNpRVximMJc9Znj7sdLeHHcJ3UBZiVTcoYatVAUom6ew=',
  'base64',
);
const REAL_ZSTD_RECORDS = 40;
const BATCHES_PER_CASE = 100;

/** With its length and checksum made right again, so that the damage is met by the parsers behind them. */
export function sealed(header, payload, compression, count = undefined) {
  const bytes = Buffer.concat([header.subarray(0, At.records), payload]);
  bytes.writeInt32BE(bytes.length - LOG_OVERHEAD, At.length);
  bytes[At.attributes + 1] = (bytes[At.attributes + 1] & ~7) | compressionId(compression);
  if (count !== undefined) {
    bytes.writeInt32BE(count, At.recordCount);
    bytes.writeInt32BE(count - 1, At.lastOffsetDelta);
  }
  bytes.writeUInt32BE(checksumOf(bytes), At.crc);
  return bytes;
}

export function batchBytes(random, isDamaged, options = {}, now = 0) {
  const records = Array.from({ length: 1 + random.int(4) }, () => ({
    timestamp: isDamaged && random.int(4) === 0 ? random.pick(ABSURD.int32) * 2 ** 21 : now,
    key: random.int(8) === 0 ? null : Buffer.from(`key ${random.int(3)}`),
    value: random.int(8) === 0 ? null : Buffer.alloc(random.int(300), 'order 17 was paid; '),
    headers: random.int(3) === 0 ? [['trace', random.bytes(4)]] : [],
  }));
  const plain = buildBatch(records, options).bytes;
  const content = plain.subarray(At.records);
  const compression = random.pick(COMPRESSIONS);
  const header = Buffer.from(plain);
  switch (isDamaged ? random.int(6) : -1) {
    case 0:
      return sealed(header, compress(compression, mutate(random, content)), compression);
    case 1:
      return sealed(header, mutate(random, compress(compression, content)), compression);
    case 2:
      return sealed(header, random.int(8) === 0 ? REAL_ZSTD : mutate(random, REAL_ZSTD), 'zstd', REAL_ZSTD_RECORDS);
    case 3:
      return mutate(random, sealed(header, compress(compression, content), compression));
    case 4:
      header.writeInt32BE(random.pick(ABSURD.int32), random.pick(Object.values(At).slice(0, -1)));
  }
  return sealed(header, compress(compression, content), compression);
}

/** The batch parsers alone, which may throw nothing but `MalformedError`. */
export function fuzzBatches(random, { begin, reach }) {
  for (let count = 0; count < BATCHES_PER_CASE; count++) {
    const bytes = batchBytes(random, true);
    begin('batch', bytes);
    let compression = 'none';
    try {
      for (const batch of readBatches([bytes])) {
        compression = batch.compression;
        batch.records();
        reach(`${compression} batch read`);
      }
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      reach(`${compression} batch refused`);
    }
  }
}
