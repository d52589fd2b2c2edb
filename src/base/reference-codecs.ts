import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

// The reference implementations, as compress-utils compiles them to WebAssembly. They are called through their C
// interface, because the package's JavaScript is ES modules that load asynchronously, and a broker cannot wait.
interface Library {
  readonly memory: { readonly buffer: ArrayBuffer };
  _initialize(): void;
  cu_alloc(bytes: number): number;
  cu_free(address: number): void;
  cu_compress_bound(bytes: number, algorithm: number): number;
  cu_compress(algorithm: number, input: number, bytes: number, output: number, size: number, level: number): number;
  cu_decompress(algorithm: number, input: number, bytes: number, output: number, size: number): number;
}
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object) => { exports: Library };
};

const Status = { ok: 0, outputTooSmall: 3 } as const;
const SIZE_BYTES = 4;
/** An instance's memory never shrinks, so one that has grown past this is dropped. */
const KEPT_MEMORY_BYTES = 32 * 2 ** 20;

export class ReferenceCodec {
  private module: object | undefined;
  private library: Library | undefined;

  constructor(
    private readonly name: string,
    private readonly algorithm: number,
    /** From 1, the fastest, to 10. */
    private readonly level: number,
  ) {}

  compress(bytes: Buffer): Buffer {
    const library = this.load();
    const capacity = library.cu_compress_bound(bytes.length, this.algorithm);
    const call = (input: number, output: number, size: number) =>
      library.cu_compress(this.algorithm, input, bytes.length, output, size, this.level);
    return this.convert(bytes, capacity, call) as Buffer;
  }

  /** Undefined if the result is larger than `capacity`. Throws for corrupt input. */
  decompress(bytes: Buffer, capacity: number): Buffer | undefined {
    const library = this.load();
    const call = (input: number, output: number, size: number) =>
      library.cu_decompress(this.algorithm, input, bytes.length, output, size);
    return this.convert(bytes, capacity, call);
  }

  private convert(bytes: Buffer, capacity: number, call: (input: number, output: number, size: number) => number) {
    const library = this.load();
    const size = library.cu_alloc(SIZE_BYTES + bytes.length + capacity);
    if (size === 0) throw new RangeError(`${this.name} is out of memory`);
    const input = size + SIZE_BYTES;
    const output = input + bytes.length;
    // Each call may grow the memory, which leaves earlier views of it empty.
    const memory = () => Buffer.from(library.memory.buffer);
    try {
      memory().writeUInt32LE(capacity, size);
      memory().set(bytes, input);
      const status = call(input, output, size);
      if (status === Status.outputTooSmall) return undefined;
      if (status !== Status.ok) throw new Error('it is corrupt or cut short');
      return Buffer.from(memory().subarray(output, output + memory().readUInt32LE(size)));
    } finally {
      library.cu_free(size);
      if (library.memory.buffer.byteLength > KEPT_MEMORY_BYTES) this.library = undefined;
    }
  }

  private load(): Library {
    if (this.library) return this.library;
    this.module ??= new WebAssembly.Module(
      readFileSync(join(dirname(require.resolve(`compress-utils/${this.name}`)), `${this.name}.wasm`)),
    );
    this.library = new WebAssembly.Instance(this.module).exports;
    this.library._initialize();
    return this.library;
  }
}

export const zstdFrames = new ReferenceCodec('zstd', 0, 2);
export const snappyBlocks = new ReferenceCodec('snappy', 7, 1);
export const lz4Blocks = new ReferenceCodec('lz4', 10, 1);
