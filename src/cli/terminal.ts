export const EXIT = { ok: 0, failed: 1, mistake: 2 } as const;

/** The process around the command. */
export interface Terminal {
  /** To stdout, which programs read. */
  print(text: string): void;
  /** To stderr. */
  warn(text: string): void;
  readonly stopSignal: AbortSignal;
  /** Makes the end of stdin fire `stopSignal`. */
  stopWithInput(): void;
}
