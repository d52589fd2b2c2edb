import type { Result } from '../../intercept/calls/call.js';
import type { CallOperation } from '../../intercept/calls/operation.js';
import { rowsOutcome, type SqlCall } from '../../intercept/sql/call.js';
import type { EmptyWrite } from './effect.js';

const CHANGES_ROWS = /^(?<verb>INSERT|UPDATE|DELETE|MERGE) (?<table>.+)/;
/** With others, such as HSET and DECR, an answer of 0 does not mean that nothing has changed. */
const REMOVES = /^(\w?DEL|UNLINK|\w?REM)$/;

export function hasChangedNothing({ call }: CallOperation, result: Result | undefined): boolean {
  return result?.outcome === rowsOutcome(0) || (result?.outcome === '0' && REMOVES.test(call.verb));
}

/** Finds the SQL that a process runs for its records, on a table in which no write ever matches a row. */
export class EmptyWrites {
  /** By their text. */
  private readonly candidates = new Map<string, EmptyWrite>();
  /** Those that also come with no record in hand, as a poll or a clean-up does. */
  private readonly unprompted = new Set<string>();
  private readonly changedTables = new Set<string>();

  get all(): EmptyWrite[] {
    return [...this.candidates].flatMap(([text, write]) =>
      this.unprompted.has(text) || this.changedTables.has(write.table) ? [] : write,
    );
  }

  add(operation: CallOperation, result: Result | undefined): void {
    const { statements = [] } = operation.call as Partial<SqlCall>;
    for (const { label, text } of statements) {
      const { verb, table } = CHANGES_ROWS.exec(label)?.groups ?? {};
      if (verb === undefined || table === undefined) continue;
      if (!hasChangedNothing(operation, result)) this.changedTables.add(table);
      else if (operation.owner.hasWorkInHand) this.candidates.set(text, { verb, table });
      else this.unprompted.add(text);
    }
  }
}
