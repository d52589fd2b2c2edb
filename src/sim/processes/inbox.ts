interface Recipient {
  readonly isAlive: boolean;
  readonly isPaused: boolean;
  /** Schedules an event of the process's for this same instant. */
  atOnce(fire: () => void): void;
}

/** What is delivered to a process: at once, or in order after a pause, and never once it is dead. */
export class Inbox {
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly process: Recipient,
    private readonly run: (task: () => void) => void,
  ) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  deliver(task: () => void): void {
    if (!this.process.isAlive) return;
    if (this.process.isPaused || !this.isEmpty) this.waiting.push(task);
    else this.run(task);
  }

  /** What came due meanwhile is delivered one piece at a time, as the event loop would. */
  resume(): void {
    if (this.process.isPaused || this.isEmpty) return;
    this.process.atOnce(() => {
      const task = this.process.isPaused ? undefined : this.waiting.shift();
      if (task) this.run(task);
      this.resume();
    });
  }

  clear(): void {
    this.waiting.length = 0;
  }
}
