import type { Socket } from 'node:net';

/** What the kernel's buffers would hold, each way. */
export const WINDOW_BYTES = 1024 * 1024;

/** Flow control from the cluster to an in-memory socket. It causes no event until the window is full. */
export class Downlink {
  private bytesOnTheWay = 0;
  private isCongested = false;

  constructor(
    private readonly socket: Socket,
    private readonly drained: () => void,
  ) {}

  /** False if the cluster must now wait for `drained`. */
  sent(byteCount: number): boolean {
    this.bytesOnTheWay += byteCount;
    this.isCongested = !this.socket.destroyed && this.isFull;
    return !this.isCongested;
  }

  arrived(byteCount: number): void {
    this.bytesOnTheWay -= byteCount;
    if (!this.isFull) this.wantsMore();
  }

  /** A reader may ask for more than the window before it takes anything. */
  wantsMore(): void {
    if (!this.isCongested || this.bytesOnTheWay >= WINDOW_BYTES) return;
    this.isCongested = false;
    this.drained();
  }

  private get isFull(): boolean {
    return this.bytesOnTheWay + this.socket.readableLength >= WINDOW_BYTES;
  }
}

/** Flow control from an in-memory socket to the cluster: a write does not complete while the window is full. */
export class Uplink {
  private bytesOnTheWay = 0;
  private isRead = true;
  private blockedWrite: (() => void) | undefined;

  constructor(private readonly toClient: (task: () => void) => void) {}

  sent(byteCount: number): void {
    this.bytesOnTheWay += byteCount;
  }

  arrived(byteCount: number): void {
    this.bytesOnTheWay -= byteCount;
    this.unblock();
  }

  setReading(isRead: boolean): void {
    this.isRead = isRead;
    this.unblock();
  }

  whenClear(done: () => void): void {
    if (this.isClear) done();
    else this.blockedWrite = done;
  }

  private unblock(): void {
    if (!this.blockedWrite || !this.isClear) return;
    this.toClient(this.blockedWrite);
    this.blockedWrite = undefined;
  }

  private get isClear(): boolean {
    return this.isRead && this.bytesOnTheWay < WINDOW_BYTES;
  }
}
