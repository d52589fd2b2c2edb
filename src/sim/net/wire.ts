/** The cluster's end of a socket, real or in memory. */
export interface Wire {
  /** False once the client is behind with reading. The connection is then told when it has caught up. */
  write(pieces: readonly Buffer[]): boolean;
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
