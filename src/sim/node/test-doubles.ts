const MARKS = ['clock', 'mock', 'isFake', 'isMock', 'isSinonProxy'];

/** Whether a test has put this in place of one of Node's functions, as a fake timer, a stub or a spy. */
export function isTestDouble(value: unknown): boolean {
  if (Object(value) !== value) return false;
  // The fake timers of node:test have no mark but their names.
  if (typeof value === 'function' && value.name.startsWith('bound #')) return true;
  return MARKS.some((mark) => Reflect.get(value as object, mark) !== undefined);
}

/** What was there before the fake timers of sinon, Vitest or Jest, whose clock keeps it. */
export function beneathFakes<T>(value: T, key: string): T {
  const earlier = Object(value).clock?.[`_${key}`];
  return earlier ? beneathFakes(earlier, key) : value;
}
