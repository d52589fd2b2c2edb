import { basename } from 'node:path';
import type { Timer } from '../../base/clock.js';
import type { ProcessHost } from '../processes/process-host.js';
import type { Release } from '../time/holds.js';
import { STANDSTILL_MS } from '../time/pacer.js';
import { afterRealTime, onNextTurn, realNow } from '../time/real-time.js';
import { Alarm, type AlarmHost } from './alarm.js';
import { type ChildClock, type ChildTimer, type ClockedChild, LONG_WAIT_MS } from './child-clock.js';
import { NodeLine } from './node-line.js';
import { Threads } from './threads.js';
import { type TimedWait, TimeFile, WAKE_SIGNAL } from './time-file.js';

/** Most spells of work are over in less than Node's shortest timer, so the first looks come sooner than that. */
const LOOKS = { atOnce: 2, soon: 30, soonMs: 0.04, longestMs: 5 };
const REAL_TICK_MS = 2;
const NAP = new Int32Array(new SharedArrayBuffer(4));

/** The clock of a child that has the preloaded library. Linux tells when all of its threads are asleep. */
export class LibraryClock implements ChildClock {
  readonly alarm: Alarm;
  private readonly file: TimeFile;
  private readonly line = new NodeLine();
  private readonly releases: Release[] = [];
  private threads: Threads | undefined;
  /** `asleep` is not yet `idle`: what it sent last has to be read, which takes a turn of the event loop. */
  private state: 'busy' | 'asleep' | 'idle' | 'real' | 'closed' = 'idle';
  /** What `readMark` gave when it was found asleep. */
  private mark = Number.NaN;
  private looks = 0;
  private busySince = 0;
  private waits: readonly TimedWait[] = [];
  private announcedDials = 0;
  /** By thread: its latest long wait, and whether the one before was as long. */
  private readonly longWaits = new Map<number, TimedWait & { readonly repeats: boolean }>();
  /** The processes under it that keep real time. */
  private strangers: readonly number[] = [];
  /** Those of them that were there before its Kafka client, such as a compiler's helper. They only answer. */
  private helpers: readonly number[] | undefined;
  private nextLook: Timer | undefined;

  constructor(
    private readonly child: ClockedChild,
    private readonly host: AlarmHost & Pick<ProcessHost, 'holds'>,
    private readonly path: string,
  ) {
    this.file = new TimeFile(`${path}.time`);
    this.alarm = new Alarm(child.name, host, () => this.ring());
    host.clock.followers.add(this.tellTime);
    this.tellTime();
  }

  get timers(): ChildTimer[] {
    const isOver = ({ thread, dueAt }: TimedWait) =>
      !this.waits.some((wait) => wait.thread === thread && wait.dueAt === dueAt);
    const ofThreads = [...this.longWaits.values()]
      .filter((wait) => !isOver(wait))
      .map((wait) => ({ ...wait, delayMs: wait.dueAt - wait.since, isOver: () => isOver(wait) }));
    return this.state === 'real' ? [] : [...ofThreads, ...this.line.timers];
  }

  async open(): Promise<Record<string, string>> {
    const ofNode = await this.line.open({ job: 'timers', path: `${this.path}.node` });
    return { ...ofNode, KAFKA_DOUBLE_TIME_FILE: this.file.path };
  }

  started(pid: number): void {
    const { child: owner, host } = this;
    this.threads = new Threads(pid, basename(this.file.path));
    const isLasting = () => realNow() - this.busySince > STANDSTILL_MS;
    const name = 'a program that is not on the clock';
    this.releases.push(
      host.holds.acquire({
        owner,
        kind: 'uncertain',
        name: 'its own work to end',
        isActive: () => this.isAtWork,
        isLasting,
      }),
      host.holds.acquire({ owner, kind: 'background', name, yieldsToAdvance: true, isActive: () => this.hasStranger }),
    );
    this.stir();
  }

  stir(): void {
    if (this.state === 'real' || this.state === 'closed' || !this.threads) return;
    if (this.state === 'idle') {
      this.busySince = realNow();
      onNextTurn(this.look);
    }
    this.state = 'busy';
    this.looks = 0;
  }

  /** The library asks the way before each connection, so one that comes unannounced is from a program without it. */
  isClientOnClock(): boolean {
    return this.announcedDials-- > 0;
  }

  foundClient(): void {
    this.announcedDials++;
    this.helpers ??= this.threads?.strangers();
  }

  keepRealTime(): void {
    const offset = this.host.clock.now() - realNow();
    this.letGo('real');
    const tick = () => {
      const now = realNow() + offset;
      this.file.setTime(now);
      this.threads?.refresh();
      if (!this.child.isPaused) this.wakeUpTo(now);
      this.nextLook = afterRealTime(REAL_TICK_MS, tick);
    };
    tick();
  }

  close(): void {
    if (this.state === 'closed') return;
    this.letGo('closed');
    this.threads?.close();
    this.file.close();
    this.line.close();
  }

  private get isAtWork(): boolean {
    if (this.state !== 'idle') return true;
    if (this.readMark() === this.mark) return false;
    this.stir();
    this.alarm.ringIfDue();
    return true;
  }

  private get hasStranger(): boolean {
    return this.strangers.some((id) => !this.helpers?.includes(id));
  }

  private readonly tellTime = (): void => this.file.setTime(this.host.clock.now());

  private readMark(): number {
    return this.file.readActivity() + this.child.traffic + this.line.traffic;
  }

  private readonly look = (): void => {
    const { threads, state } = this;
    if (!threads || (state !== 'busy' && state !== 'asleep')) return;
    const mark = this.readMark();
    if (this.file.wantsRealTime) return void this.child.leaveClock();
    if (state === 'asleep' && mark === this.mark) return void this.rest(threads);
    this.mark = mark;
    this.state = threads.areAsleep() ? 'asleep' : 'busy';
    const looks = this.looks++;
    if (looks < LOOKS.soon) {
      if (this.state === 'busy' && looks >= LOOKS.atOnce) Atomics.wait(NAP, 0, 0, LOOKS.soonMs);
      return void onNextTurn(this.look);
    }
    // After a while the clock goes on without it, and its other threads must be woken on time.
    threads.refresh();
    this.setAlarm();
    this.nextLook?.cancel();
    if (this.state === 'asleep' && !Number.isNaN(mark)) onNextTurn(this.look);
    else this.nextLook = afterRealTime(Math.min(looks / LOOKS.soon, LOOKS.longestMs), this.look);
  };

  private rest(threads: Threads): void {
    this.state = 'idle';
    this.strangers = threads.strangers();
    this.nextLook?.cancel();
    // Nothing tells when such a program ends.
    if (this.hasStranger) this.nextLook = afterRealTime(LOOKS.longestMs, () => this.stir());
    this.setAlarm();
    this.host.wake();
  }

  private setAlarm(): void {
    this.waits = this.child.isPaused ? [] : this.readWaits();
    for (const wait of this.waits) if (wait.dueAt - wait.since >= LONG_WAIT_MS) this.noteLongWait(wait);
    this.alarm.set(this.waits);
  }

  private ring(): void {
    this.tellTime();
    if (!this.child.isPaused) this.wakeUpTo(this.host.clock.now());
    this.stir();
  }

  private noteLongWait(wait: TimedWait): void {
    const last = this.longWaits.get(wait.thread);
    if (last?.dueAt === wait.dueAt) return;
    const repeats = last !== undefined && Math.abs(last.dueAt - last.since - (wait.dueAt - wait.since)) < 1000;
    this.longWaits.set(wait.thread, { ...wait, repeats });
  }

  private readWaits(): TimedWait[] {
    return this.file.readWaits().filter(({ thread }) => this.threads?.processOf(thread) !== undefined);
  }

  /** One signal for each process, which passes it on to its other threads. */
  private wakeUpTo(time: number): void {
    const due = this.readWaits().filter(({ dueAt }) => dueAt <= time);
    for (const thread of new Map(due.map(({ thread }) => [this.threads?.processOf(thread), thread])).values()) {
      try {
        process.kill(thread, WAKE_SIGNAL);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    }
  }

  private letGo(state: 'real' | 'closed'): void {
    this.state = state;
    this.waits = [];
    this.alarm.set([]);
    this.nextLook?.cancel();
    this.host.clock.followers.delete(this.tellTime);
    for (const release of this.releases.splice(0)) release();
  }
}
