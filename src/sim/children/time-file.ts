import { closeSync, ftruncateSync, openSync, readSync, rmSync, writeSync } from 'node:fs';

// The layout and the signal are those of preload/clock.c. All fields are 64-bit integers.
const [ACTIVITY, WANTS_REAL_TIME, SLOTS_IN_USE, HEAD] = [3, 4, 5, 6];
const [SLOTS, SLOT_FIELDS] = [4000, 3];
const FILE_BYTES = 8 * (HEAD + SLOTS * SLOT_FIELDS);
export const WAKE_SIGNAL = 61;

/** A thread that waits with a timeout. */
export interface TimedWait {
  readonly thread: number;
  readonly dueAt: number;
  readonly since: number;
}

/** The memory that a child's processes share with the harness: it sets their time, and they tell what they wait for. */
export class TimeFile {
  private readonly descriptor: number;
  private readonly bytes = Buffer.alloc(FILE_BYTES);
  private time: number | undefined;

  constructor(readonly path: string) {
    this.descriptor = openSync(path, 'w+');
    ftruncateSync(this.descriptor, FILE_BYTES);
  }

  setTime(time: number): void {
    if (time === this.time) return;
    this.time = time;
    const whole = BigInt(Math.floor(time));
    writeSync(this.descriptor, new BigInt64Array([whole, whole]), 0, 16, 0);
  }

  /** Grows as threads begin and end their waits. */
  readActivity(): number {
    readSync(this.descriptor, this.bytes, 0, 8 * HEAD, 0);
    return this.field(ACTIVITY);
  }

  /** As of the last read. */
  get wantsRealTime(): boolean {
    return this.field(WANTS_REAL_TIME) !== 0;
  }

  /** A thread that was killed as it waited is still among them. */
  readWaits(): TimedWait[] {
    this.readActivity();
    const end = HEAD + Math.min(this.field(SLOTS_IN_USE), SLOTS) * SLOT_FIELDS;
    readSync(this.descriptor, this.bytes, 0, 8 * end, 0);
    const waits: TimedWait[] = [];
    for (let at = HEAD; at < end; at += SLOT_FIELDS) {
      const dueAt = this.field(at + 1);
      if (dueAt !== 0) waits.push({ thread: this.field(at), dueAt, since: this.field(at + 2) });
    }
    return waits;
  }

  close(): void {
    closeSync(this.descriptor);
    rmSync(this.path, { force: true });
  }

  private field(index: number): number {
    return Number(this.bytes.readBigInt64LE(8 * index));
  }
}
