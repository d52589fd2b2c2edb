export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Edit extends Span {
  readonly text: string;
}

/** Changes to source text. None moves a line, so stack traces stay true. */
export class Edits {
  private readonly edits: Edit[] = [];

  constructor(readonly code: string) {}

  /** `text` has no line break. What it leaves of the span is filled with spaces. */
  replace({ start, end }: Span, text: string): void {
    const [first = '', ...others] = this.code.slice(start, end).split('\n');
    const lines = [text.padEnd(first.length), ...others.map((line) => ' '.repeat(line.length))];
    this.edits.push({ start, end, text: lines.join('\n') });
  }

  insert(at: number, text: string): void {
    this.edits.push({ start: at, end: at, text });
  }

  /** Leaves a semicolon, or the statements on either side could join. */
  remove(statement: Span): void {
    this.replace(statement, ';');
  }

  get inOrder(): readonly Edit[] {
    return this.edits.sort((a, b) => a.start - b.start || a.end - b.end);
  }

  toString(): string {
    let result = '';
    let done = 0;
    for (const { start, end, text } of this.inOrder) {
      result += this.code.slice(done, start) + text;
      done = end;
    }
    return result + this.code.slice(done);
  }
}
