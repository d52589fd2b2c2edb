const SEED = 0x9747b28c;
const MULTIPLIER = 0x5bd1e995;

/** The partition that Kafka's Java producer picks for a key. */
export function partitionForKey(key: Buffer, partitionCount: number): number {
  return (murmur2(key) & 0x7fffffff) % partitionCount;
}

function murmur2(bytes: Buffer): number {
  const tailLength = bytes.length % 4;
  const tailStart = bytes.length - tailLength;
  let hash = SEED ^ bytes.length;
  for (let at = 0; at < tailStart; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (tailLength > 0) hash = Math.imul(hash ^ bytes.readUIntLE(tailStart, tailLength), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return hash ^ (hash >>> 15);
}
