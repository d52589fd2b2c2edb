const MAX_LISTED = 10;

/** What came close to a match, with repeats folded. */
export class NearMisses {
  private readonly counts = new Map<string, number>();
  private unlisted = 0;

  add(what: string, why: string): void {
    const line = `${what}: ${why}`;
    const count = this.counts.get(line) ?? 0;
    if (count > 0 || this.counts.size < MAX_LISTED) this.counts.set(line, count + 1);
    else this.unlisted++;
  }

  /** Indented lines, or none. */
  lines(): string[] {
    const lines = [...this.counts].map(([line, count]) => `  ${line}${count > 1 ? ` (${count} times)` : ''}`);
    return this.unlisted > 0 ? [...lines, `  and ${this.unlisted} more`] : lines;
  }
}

/** For a rule that nothing came close to: what did not happen, and the `others` that did. */
export function describeAbsence(statement: string, lead: string, others: readonly string[]): string {
  const instead = others.length === 0 ? '' : ` ${lead}, since the start: ${[...new Set(others)].join(', ')}.`;
  return `${statement} after the rule was made.${instead}`;
}
