/** Below this share, a batch that kept its frame's memory would pin too much that is not its own. */
const LEAST_SHARE = 0.98;

const unclaimed = new WeakSet<ArrayBufferLike>();

/** Memory for one frame, which no client can see or send again. A batch that fills it can be stored without a copy. */
export function allocateFrame(bytes: number): Buffer {
  const frame = Buffer.allocUnsafeSlow(bytes);
  unclaimed.add(frame.buffer);
  return frame;
}

/** The same bytes in memory that the caller may change and keep. */
export function claim(bytes: Buffer): Buffer {
  if (bytes.length >= LEAST_SHARE * bytes.buffer.byteLength && unclaimed.delete(bytes.buffer)) return bytes;
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  bytes.copy(copy);
  return copy;
}
