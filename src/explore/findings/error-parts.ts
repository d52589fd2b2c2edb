const SHOWN = 3;

/** The messages of the first errors that an AggregateError or its like stands for. It often says nothing itself. */
export function partsOf(error: unknown): string[] | undefined {
  const { errors } = Object(error);
  return Array.isArray(errors) ? errors.slice(0, SHOWN).map((part) => String(Object(part).message ?? part)) : undefined;
}
