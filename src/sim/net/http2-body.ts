import type { ClientHttp2Stream } from 'node:http2';

/** As over HTTP/1.1, no more is seen of a body. */
const SEEN_BYTES = 1024 * 1024;

/** Copies what a new stream is given. A write that waits for the stream's id is out of reach later. */
export function keepBody(stream: ClientHttp2Stream): readonly Buffer[] {
  const pieces: Buffer[] = [];
  let room = SEEN_BYTES;
  for (const method of ['write', 'end'] as const) {
    const original = stream[method];
    const value = (...args: unknown[]) => {
      const isKept = room > 0 && !stream.writableEnded;
      const result = Reflect.apply(original, stream, args);
      const piece = isKept ? copyOf(args[0], args[1])?.subarray(0, room) : undefined;
      if (piece) pieces.push(piece);
      room -= piece?.length ?? 0;
      return result;
    };
    Object.defineProperty(stream, method, { value, configurable: true, writable: true });
  }
  return pieces;
}

function copyOf(chunk: unknown, encoding: unknown): Buffer | undefined {
  if (typeof chunk === 'string')
    return Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : 'utf8');
  return ArrayBuffer.isView(chunk)
    ? Buffer.from(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength))
    : undefined;
}
