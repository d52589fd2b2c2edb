import { inHashMapOrder } from '../java-order.js';
import type { StreamsMember } from './member.js';
import { type Role, type Task, type TaskKey, taskKey } from './tasks.js';
import type { SizedSubtopology } from './topology/configure.js';

/** A member while its tasks are being chosen. */
interface Thread {
  readonly memberId: string;
  readonly process: Process;
  readonly previous: ReadonlySet<TaskKey>;
  readonly tasks: Set<TaskKey>;
}

/** The members that share a process id, and so a state directory. */
class Process {
  readonly threads: Thread[] = [];

  get load(): number {
    return this.threads.reduce((sum, { tasks }) => sum + tasks.size, 0) / this.threads.length;
  }

  has(task: Task): boolean {
    return this.threads.some(({ tasks }) => tasks.has(taskKey('active', task)) || tasks.has(taskKey('standby', task)));
  }
}

/** A member's fair share. It is rounded up, so it may shrink each time that a member has reached it. */
class Quota {
  constructor(
    private taskCount: number,
    private memberCount: number,
  ) {}

  get size(): number {
    return this.memberCount === 0 ? 0 : Math.ceil(this.taskCount / this.memberCount);
  }

  note({ tasks }: Thread): void {
    if (tasks.size !== this.size) return;
    this.taskCount -= tasks.size;
    this.memberCount--;
  }
}

/**
 * Kafka's sticky assignor. A task goes where its state is, as far as fair shares allow, and otherwise to the process
 * with the fewest tasks for each thread. No process gets one task twice.
 */
export function assignStickily(
  members: readonly StreamsMember[],
  subtopologies: readonly SizedSubtopology[],
  standbyCount: number,
): Map<string, ReadonlySet<TaskKey>> {
  const tasksOf = ({ subtopologyId, taskCount }: SizedSubtopology) =>
    Array.from({ length: taskCount }, (_, partition) => ({ subtopologyId, partition }));
  const tasks = subtopologies.flatMap(tasksOf);
  const stateful = subtopologies.filter(({ stateChangelogTopics }) => stateChangelogTopics.length > 0).flatMap(tasksOf);
  const plan = new Plan(members, tasks.length, stateful.length * standbyCount);
  plan.assignActive(tasks);
  plan.assignStandby(stateful, standbyCount);
  return new Map(plan.threads.map(({ memberId, tasks }) => [memberId, tasks]));
}

class Plan {
  readonly threads: Thread[];
  /** Of those with equal loads the first is chosen, and it then goes to the back. */
  private readonly processes: Set<Process>;
  private readonly activeQuota: Quota;
  private readonly totalQuota: Quota;

  constructor(members: readonly StreamsMember[], activeCount: number, standbyCount: number) {
    const byId = new Map<string, Process>();
    this.threads = inHashMapOrder(members, ({ memberId }) => memberId).map(({ memberId, profile, target }) => {
      const process = byId.get(profile.processId) ?? new Process();
      const thread = { memberId, process, previous: target ?? new Set(), tasks: new Set<TaskKey>() };
      byId.set(profile.processId, process);
      process.threads.push(thread);
      return thread;
    });
    this.processes = new Set(byId.values());
    this.activeQuota = new Quota(activeCount, members.length);
    this.totalQuota = new Quota(activeCount + standbyCount, members.length);
  }

  assignActive(tasks: readonly Task[]): void {
    const open = new Set(byPartition(tasks));
    for (const role of ['active', 'standby'] as const) {
      for (const task of open) {
        const thread = this.previousHolder(role, task);
        if (!thread || thread.tasks.size >= this.activeQuota.size) continue;
        this.give(thread, 'active', task);
        open.delete(task);
      }
    }
    for (const task of tasks) if (open.has(task)) this.giveToIdlest('active', task);
  }

  assignStandby(tasks: readonly Task[], count: number): void {
    const missing = new Map(tasks.map((task) => [task, count]));
    for (const task of byPartition(tasks).reverse()) {
      for (let left = count; left > 0; left--) {
        const thread = [this.previousHolder('active', task), this.previousHolder('standby', task)].find(
          (holder) => holder && holder.tasks.size < this.totalQuota.size,
        );
        if (!thread) break;
        this.give(thread, 'standby', task);
        missing.set(task, left - 1);
      }
    }
    for (const [task, left] of [...missing].reverse()) {
      for (let given = 0; given < left; given++) this.giveToIdlest('standby', task);
    }
  }

  /** The least loaded member that had the task in this role. Kafka takes none if the first one's process has it now. */
  private previousHolder(role: Role, task: Task): Thread | undefined {
    const [first, ...others] = this.threads.filter(({ previous }) => previous.has(taskKey(role, task)));
    if (!first || first.process.has(task)) return undefined;
    const isBetter = (other: Thread, best: Thread) =>
      other.process.load < best.process.load && other.tasks.size < best.tasks.size && !other.process.has(task);
    return others.reduce((best, other) => (isBetter(other, best) ? other : best), first);
  }

  private giveToIdlest(role: Role, task: Task): void {
    const [process] = [...this.processes].filter((each) => !each.has(task)).sort((a, b) => a.load - b.load);
    const [thread] = process?.threads.toSorted((a, b) => a.tasks.size - b.tasks.size) ?? [];
    if (!thread) return;
    this.give(thread, role, task);
    this.processes.delete(thread.process);
    this.processes.add(thread.process);
  }

  private give(thread: Thread, role: Role, task: Task): void {
    thread.tasks.add(taskKey(role, task));
    if (role === 'active') this.activeQuota.note(thread);
    this.totalQuota.note(thread);
  }
}

/** Tasks of the same partition tend to share a member, and this order keeps them together. */
function byPartition(tasks: readonly Task[]): Task[] {
  return tasks.toSorted((a, b) => a.partition - b.partition);
}
