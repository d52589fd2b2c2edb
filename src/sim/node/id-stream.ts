import { Buffer } from 'node:buffer';
import { type Cipher, createCipheriv, createHash } from 'node:crypto';

const INTEGER_RANGE = 2 ** 48;

/** Random bytes that repeat for a seed. They are a cipher's key stream, so those of two seeds never collide. */
export class IdStream {
  private cipher: Cipher | undefined;

  constructor(private readonly seed: string) {}

  fill<T extends ArrayBufferView>(view: T): T {
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(this.bytes(view.byteLength));
    return view;
  }

  /** Version 4, or version 7 if it is given a time. */
  uuid(time?: number): string {
    const bytes = this.bytes(16);
    if (time !== undefined) bytes.writeUIntBE(time, 0, 6);
    bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | (time === undefined ? 0x40 : 0x70), 6);
    bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
    return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  /** From 0 up to, but not including, `bound`, each as likely as any other. */
  below(bound: number): number {
    const drawn = this.bytes(6).readUIntBE(0, 6);
    return drawn < INTEGER_RANGE - (INTEGER_RANGE % bound) ? drawn % bound : this.below(bound);
  }

  private bytes(length: number): Buffer {
    this.cipher ??= createCipheriv('aes-256-ctr', createHash('sha256').update(this.seed).digest(), Buffer.alloc(16));
    return this.cipher.update(Buffer.alloc(length));
  }
}
