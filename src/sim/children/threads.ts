import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';

/** Sleeping, stopped, traced, and a zombie. A thread that waits for a disk is at work. */
const RESTING_STATES = 'STtZ';
/** Of the fields that follow the name in /proc/PID/stat. It moves when a process becomes another program. */
const STACK_FIELD = 25;

const buffer = Buffer.alloc(1024);

/** A file of /proc that is read again and again. It gives nothing once its thread has gone. */
class ProcFile {
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, 'r');
  }

  read(): string {
    try {
      return buffer.toString('latin1', 0, readSync(this.descriptor, buffer, 0, buffer.length, 0));
    } catch {
      return '';
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

interface Thread {
  readonly id: number;
  readonly process: number;
  readonly stat: ProcFile;
  /** How long and how often it has run. */
  readonly runs: ProcFile;
  /** What that said at the last look, and when all were last found asleep. */
  hadRun?: string;
  hadRunAtRest?: string;
}

/** All the threads of a child and of the processes under it, as Linux sees them. */
export class Threads {
  private readonly threads = new Map<number, Thread>();
  /** By process: which program it was when it was last looked at, and whether that had `mapped`. */
  private readonly programs = new Map<number, { readonly image: string; readonly hasLibrary: boolean }>();
  private readonly load = new ProcFile('/proc/loadavg');
  /** The newest ids as of which the threads were listed. */
  private readonly listed = { asleepAt: '', last: '', beforeLast: '' };
  private lastRunning: Thread | undefined;

  /** `mapped` is a file that the preloaded library maps. */
  constructor(
    private readonly root: number,
    private readonly mapped: string,
  ) {}

  processOf(thread: number): number | undefined {
    return this.threads.get(thread)?.process;
  }

  /** Whether there was a moment at which none could run. A thread counts as running from when it is woken. */
  areAsleep(): boolean {
    if (this.lastRunning && !this.rests(this.lastRunning)) return false;
    const threads = [...this.threads.values()];
    for (const thread of threads) thread.hadRun = thread.runs.read();
    // One that has not run since all were asleep has woken no other.
    if (!this.allRest(threads.filter(({ hadRun, hadRunAtRest }) => hadRun !== hadRunAtRest))) return false;
    const newestId = this.readNewestId();
    const hasGrown = newestId !== this.listed.asleepAt && this.list();
    // One that was looked at late may have woken one that was looked at early. That has run by now, or is about to.
    if (hasGrown || !this.allRest([...this.threads.values()]) || this.isAnyShellRunning()) return false;
    if (this.threads.size !== threads.length || threads.some(({ runs, hadRun }) => runs.read() !== hadRun))
      return false;
    for (const thread of threads) thread.hadRunAtRest = thread.hadRun;
    this.listed.asleepAt = newestId;
    return this.threads.has(this.root);
  }

  /** The processes that have not loaded the library, such as a static program. To be asked while all are asleep. */
  strangers(): number[] {
    const leaders = [...this.threads.values()].filter(({ id, process }) => id === process);
    return leaders.filter((leader) => !this.hasLibrary(leader)).map(({ id }) => id);
  }

  /** Looks for new threads while some are running. One that is being started has its id a moment before it is listed. */
  refresh(): void {
    const { listed } = this;
    const newestId = this.readNewestId();
    if (newestId !== listed.beforeLast) this.list();
    [listed.beforeLast, listed.last] = [listed.last, newestId];
  }

  close(): void {
    for (const thread of this.threads.values()) this.remove(thread);
    this.load.close();
  }

  /** It changes whenever any process on the machine starts a thread. */
  private readNewestId(): string {
    return this.load.read().replace(/.* /s, '');
  }

  /** True if it found a new one. */
  private list(): boolean {
    let hasFound = false;
    // Those that are known stay, even once their parent has gone.
    const processes = new Set([this.root, ...[...this.threads.values()].map(({ process }) => process)]);
    for (const process of processes) {
      for (const id of unlessGone(() => readdirSync(`/proc/${process}/task`).map(Number)) ?? []) {
        const children = unlessGone(() => readFileSync(`/proc/${process}/task/${id}/children`, 'latin1'));
        for (const child of children?.match(/\d+/g) ?? []) processes.add(Number(child));
        if (!this.threads.has(id)) hasFound = this.add(process, id) || hasFound;
      }
    }
    return hasFound;
  }

  private allRest(threads: readonly Thread[]): boolean {
    this.lastRunning = threads.find((thread) => !this.rests(thread));
    return this.lastRunning === undefined;
  }

  /**
   * A process counts as sleeping while it collects a child that has ended, even if it is preempted there. Reading its
   * system call tells, but may block for a moment, so that is done only for one with a single thread, as a shell has.
   */
  private isAnyShellRunning(): boolean {
    const threads = [...this.threads.values()];
    const threaded = new Set(threads.filter(({ id, process }) => id !== process).map(({ process }) => process));
    const isRunning = (id: number) => unlessGone(() => readFileSync(`/proc/${id}/syscall`, 'latin1')) === 'running\n';
    return threads.some(({ id, process }) => !threaded.has(process) && isRunning(id));
  }

  private rests(thread: Thread): boolean {
    const stat = thread.stat.read();
    if (stat === '') this.remove(thread);
    const state = stat.charAt(stat.lastIndexOf(')') + 2);
    // The child's own end is about to be heard of.
    return thread.id === this.root && state === 'Z' ? false : RESTING_STATES.includes(state);
  }

  private hasLibrary({ id, stat }: Thread): boolean {
    const text = stat.read();
    const nameEnd = text.lastIndexOf(')');
    const image = text.slice(0, nameEnd) + text.slice(nameEnd + 2).split(' ')[STACK_FIELD];
    const known = this.programs.get(id);
    if (known?.image === image) return known.hasLibrary;
    // A zombie has no memory. That of a setuid program cannot be read, and it ignores LD_PRELOAD.
    const maps = unlessGone(() => readFileSync(`/proc/${id}/maps`, 'utf8'));
    const hasLibrary = maps === '' || maps?.includes(this.mapped) === true;
    this.programs.set(id, { image, hasLibrary });
    return hasLibrary;
  }

  private add(process: number, id: number): boolean {
    const open = (name: string) => unlessGone(() => new ProcFile(`/proc/${process}/task/${id}/${name}`));
    const [stat, runs] = [open('stat'), open('schedstat')];
    if (stat && runs) this.threads.set(id, { id, process, stat, runs });
    else (stat ?? runs)?.close();
    return stat !== undefined && runs !== undefined;
  }

  private remove(thread: Thread): void {
    this.threads.delete(thread.id);
    this.programs.delete(thread.id);
    if (this.lastRunning === thread) this.lastRunning = undefined;
    thread.stat.close();
    thread.runs.close();
  }
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(String((error as NodeJS.ErrnoException).code)))
      return undefined;
    throw error;
  }
}
