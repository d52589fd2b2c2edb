import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { unlessTimeout } from '../errors.js';
import { livesInRealTime } from './backlog.js';

/**
 * Lets the processes that live in real time finish the records that they have in hand, for one matcher. An automatic
 * commit shows only that the app has taken a record.
 */
export class LastRecords {
  /** By process: the delivery after which it was last waited for. */
  private readonly awaited = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly options: WaitOptions,
    private readonly claimsAbsence: boolean,
  ) {}

  /** True if anything was written meanwhile. */
  async run(): Promise<boolean> {
    const { runtime } = this.context;
    const { paces, readers } = runtime;
    // A test that gives `quiet` has said how far to look.
    if (this.options.quiet !== undefined) return false;
    const running = runtime.runningProcesses();
    const busy = readers.readers
      .filter((reader) => running.includes(reader.name) && livesInRealTime(reader) && reader.positions.size > 0)
      .map(({ name }) => ({ name, pace: paces.of(name), until: paces.of(name).mayWriteUntil }))
      // Many an app writes nothing that can be seen, and a claim that has come true has had its evidence elsewhere.
      .filter(({ name, pace }) => this.awaited.get(name) !== pace.deliveries && (pace.isKnown || this.claimsAbsence));
    for (const { name, pace } of busy) this.awaited.set(name, pace.deliveries);

    const isDone = ({ name, pace, until }: (typeof busy)[number]) =>
      paces.now().realTime >= Math.min(until, pace.mayWriteUntil) || !runtime.runningProcesses().includes(name);
    const check = () => runtime.isHolding() || busy.every(isDone);
    if (check()) return false;
    const change = runtime.lastChange();
    const { timeout, realTimeout } = this.options;
    const condition = { description: 'the apps to finish their last records', check, isSelfContained: true };
    await runtime.waits.until(condition, { timeout, realTimeout }).catch(unlessTimeout);
    return runtime.lastChange() !== change;
  }
}
