/** The cluster's end of a socket, real or in memory. */
export interface Wire {
  /** False once the client is behind with reading. The connection is then told when it has caught up. */
  write(pieces: readonly Buffer[], isIdle?: () => boolean): boolean;
  setReading(reading: boolean): void;
  /** Closes after what was written. */
  close(): void;
}

/** What a wire reports to. */
export interface WireListener {
  received(chunk: Buffer): void;
  drained(): void;
  /** The client will send no more. */
  hungUp(): void;
}

/** A wire that can let go of its socket, and so of the app behind it, while history keeps the connection. */
export class DetachableWire implements Wire {
  constructor(private wire: Wire | undefined) {}

  write(pieces: readonly Buffer[]): boolean {
    return this.wire?.write(pieces) ?? true;
  }

  setReading(reading: boolean): void {
    this.wire?.setReading(reading);
  }

  close(): void {
    this.wire?.close();
  }

  detach(): void {
    this.wire = undefined;
  }
}
