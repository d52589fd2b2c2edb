import type { ProcessHost } from '../processes/process-host.js';
import type { Release } from '../time/holds.js';
import { STANDSTILL_MS } from '../time/pacer.js';
import { onNextTurn, realNow } from '../time/real-time.js';
import { Alarm, type AlarmHost } from './alarm.js';
import { type ChildClock, type ChildTimer, type ClockedChild, LONG_WAIT_MS } from './child-clock.js';
import { NodeLine, type NodeMessage } from './node-line.js';

/** The clock of a Node child without the library. preload/node-clock.cjs keeps its timers, and says when it is idle. */
export class NodeClock implements ChildClock {
  readonly alarm: Alarm;
  private readonly line = new NodeLine((message) => this.hear(message));
  private release: Release | undefined;
  private state: 'starting' | 'asked' | 'idle' | 'over' = 'starting';
  private asks = 0;
  /** The child's traffic when it was last asked. */
  private mark = Number.NaN;
  private toldTime = 0;
  private busySince = realNow();

  constructor(
    private readonly child: ClockedChild,
    private readonly host: AlarmHost & Pick<ProcessHost, 'holds'>,
  ) {
    this.alarm = new Alarm(child.name, host, () => this.ask(true));
  }

  get timers(): ChildTimer[] {
    return this.state === 'over' ? [] : this.line.timers.filter(({ delayMs }) => delayMs >= LONG_WAIT_MS);
  }

  async open(): Promise<Record<string, string>> {
    return { ...(await this.line.open({ job: 'clock', now: this.host.clock.now() })), UV_THREADPOOL_SIZE: '1' };
  }

  started(): void {
    const { child: owner, host } = this;
    const isLasting = () => realNow() - this.busySince > STANDSTILL_MS;
    const isActive = () => {
      if (owner.traffic !== this.mark) this.stir();
      return this.state !== 'idle';
    };
    this.release = host.holds.acquire({ owner, kind: 'uncertain', name: 'its own work to end', isActive, isLasting });
    host.clock.followers.add(this.tellTime);
  }

  stir(): void {
    if (this.state === 'asked') this.mark = Number.NaN;
    else if (this.state === 'idle') this.ask(false);
  }

  /** It has said where it dials. */
  isClientOnClock(): boolean {
    return true;
  }

  foundClient(): void {}

  keepRealTime(): void {
    this.line.send({ leave: true });
    this.letGo();
  }

  close(): void {
    this.letGo();
    this.line.close();
  }

  private readonly tellTime = (): void => {
    const now = this.host.clock.now();
    if (now !== this.toldTime && !this.child.isPaused) this.line.send({ now });
    this.toldTime = now;
  };

  private ask(fires: boolean): void {
    if (this.state === 'over') return;
    if (this.state === 'idle') this.busySince = realNow();
    this.state = 'asked';
    this.mark = this.child.traffic;
    this.toldTime = this.host.clock.now();
    this.line.send({ now: this.toldTime, fires, ask: ++this.asks });
  }

  private hear({ ask, dials, leaves }: NodeMessage): void {
    // A server that the harness does not see could be outrun.
    if (leaves || (dials !== undefined && !this.child.isRelayed(dials))) this.child.leaveClock();
    else if (this.state === 'starting') this.ask(false);
    else if (dials !== undefined) this.stir();
    else if (ask === this.asks) onNextTurn(() => ask === this.asks && this.answered());
  }

  private answered(): void {
    if (this.state !== 'asked') return;
    this.alarm.set(this.line.timers.map(({ dueAt, delayMs }) => ({ dueAt, since: dueAt - delayMs })));
    if (this.child.traffic !== this.mark) return void this.ask(false);
    this.state = 'idle';
    this.host.wake();
  }

  private letGo(): void {
    this.state = 'over';
    this.alarm.set([]);
    this.host.clock.followers.delete(this.tellTime);
    this.release?.();
  }
}
