/** Seeded random numbers (sfc32). The same seed gives the same numbers on every platform. */
export class Random {
  private a = 0x9e3779b9;
  private b = 0x243f6a88;
  private c = 0xb7e15162;
  private counter = 1;

  constructor(private readonly seed: number | string) {
    for (const character of String(seed)) {
      this.a ^= character.codePointAt(0) ?? 0;
      this.next();
    }
    for (let round = 0; round < 12; round++) this.next();
  }

  /** A stream of its own, so that what one user draws does not shift another's numbers. */
  fork(name: string): Random {
    return new Random(`${this.seed}/${name}`);
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    const result = (this.a + this.b + this.counter++) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  }

  /** From 0 up to, but not including, `bound`. */
  int(bound: number): number {
    return Math.floor(this.next() * bound);
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RangeError('There is nothing to pick from');
    return items[this.int(items.length)] as T;
  }

  bytes(length: number): Buffer {
    return Buffer.from(Array.from({ length }, () => this.int(256)));
  }

  /** As Kafka spells topic and cluster ids. None starts with a dash, which tools would take for a flag. */
  kafkaUuid(): string {
    const uuid = this.bytes(16).toString('base64url');
    return uuid.startsWith('-') ? this.kafkaUuid() : uuid;
  }

  /** As Java spells a random UUID, in classic member ids for one. */
  javaUuid(): string {
    return this.bytes(16)
      .toString('hex')
      .replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
  }
}
