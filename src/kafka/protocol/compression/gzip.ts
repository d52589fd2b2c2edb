import { lazily } from '../../../base/lazily.js';
import type { Codec } from './codec.js';

const zlib = lazily((): typeof import('node:zlib') => require('node:zlib'));

/** Deflate can do no better. */
const BEST_RATIO = 1032;

export const gzip: Codec = {
  compress: (bytes) => zlib().gzipSync(bytes),

  decompress(bytes, budget) {
    try {
      const inflated = zlib().gunzipSync(bytes, { maxOutputLength: Math.max(1, budget.inflatableBytes) });
      budget.inflate(inflated.length);
      return inflated;
    } catch (error) {
      // zlib does not say how far it got.
      budget.forfeit(BEST_RATIO * bytes.length);
      throw error;
    }
  },
};
