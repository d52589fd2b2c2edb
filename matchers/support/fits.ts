/** Whether an actual item satisfies the expected one at this index. */
export type Fits<T> = (item: T, expectedIndex: number) => boolean;

/** What spares a search most of its comparisons. No verdict depends on it. */
export interface Hints<T> {
  /** The index of the first expectation that fits the same items. */
  kindOf(expectedIndex: number): number;
  /** The items that may fit, in their order. Kinds with the same candidates should get the same array. */
  candidatesOf(kind: number): readonly T[];
  sequenceOf(item: T): number;
}

export function noHints<T>(items: readonly T[]): Hints<T> {
  return { kindOf: (index) => index, candidatesOf: () => items, sequenceOf: () => 0 };
}
