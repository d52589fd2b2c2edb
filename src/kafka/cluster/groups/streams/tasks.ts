/** Kafka 4.3.1 assigns no warm-up tasks, and refuses a member that claims any. */
export type Role = 'active' | 'standby';

/** The work of one subtopology on one partition of its source topics. */
export interface Task {
  readonly subtopologyId: string;
  readonly partition: number;
}

/** A task in a role, in one string, so that sets and maps can hold it. */
export type TaskKey = `${Role}/${number}/${string}`;

export interface TaskIds {
  readonly subtopologyId: string;
  readonly partitions: readonly number[];
}

/** Tasks as messages and records list them. */
export interface TaskLists {
  readonly activeTasks: readonly TaskIds[];
  readonly standbyTasks: readonly TaskIds[];
}

export function taskKey(role: Role, { subtopologyId, partition }: Task): TaskKey {
  return `${role}/${partition}/${subtopologyId}`;
}

export function taskOf(key: TaskKey): Task & { role: Role } {
  const [role, partition, ...rest] = key.split('/');
  return { role: role === 'active' ? role : 'standby', partition: Number(partition), subtopologyId: rest.join('/') };
}

export function keysIn(role: Role, { subtopologyId, partitions }: TaskIds): TaskKey[] {
  return partitions.map((partition) => taskKey(role, { subtopologyId, partition }));
}

export function keysOf({ activeTasks, standbyTasks }: TaskLists): TaskKey[] {
  return [
    ...activeTasks.flatMap((ids) => keysIn('active', ids)),
    ...standbyTasks.flatMap((ids) => keysIn('standby', ids)),
  ];
}

export function listsOf(keys: Iterable<TaskKey>): TaskLists {
  const tasks = Array.from(keys, taskOf).sort((a, b) => a.partition - b.partition);
  const list = (role: Role) => {
    const inRole = tasks.filter((task) => task.role === role);
    return [...new Set(inRole.map((task) => task.subtopologyId))].sort().map((subtopologyId) => ({
      subtopologyId,
      partitions: inRole.flatMap((task) => (task.subtopologyId === subtopologyId ? task.partition : [])),
    }));
  };
  return { activeTasks: list('active'), standbyTasks: list('standby') };
}
