import type { Setting, Settings } from './setting.js';
import { splitList } from './values.js';

export const Operation = { set: 0, delete: 1, append: 2, subtract: 3 } as const;

export interface Change {
  readonly name: string;
  readonly configOperation: number;
  readonly value: string | null;
}

export function isOperation({ configOperation }: Change): boolean {
  return configOperation >= Operation.set && configOperation <= Operation.subtract;
}

/** The settings after the changes, not yet checked, or why they cannot be made. */
export function applyChanges(
  current: Settings,
  changes: readonly Change[],
  known: ReadonlyMap<string, Setting>,
): Settings | string {
  const next = new Map(Object.entries(current));
  for (const { name, configOperation, value } of changes) {
    if (configOperation === Operation.delete || value === null) next.delete(name);
    else if (configOperation === Operation.set) next.set(name, value);
    else {
      const setting = known.get(name);
      if (setting?.type !== 'list') return `"${name}" is not a list, so it can only be set or deleted.`;
      // A list that was not set starts from Kafka's default, not from the value that is in force.
      const items = splitList(next.get(name) ?? setting.default ?? '');
      const operands = new Set(value.split(','));
      const kept = items.filter((item) => !operands.has(item));
      next.set(name, (configOperation === Operation.append ? [...new Set([...items, ...operands])] : kept).join(','));
    }
  }
  return Object.fromEntries(next);
}
