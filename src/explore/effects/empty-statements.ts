import type { Result } from '../../intercept/calls/call.js';
import type { CallOperation } from '../../intercept/calls/operation.js';
import { rowsOutcome, type SqlCall } from '../../intercept/sql/call.js';
import type { Statement } from '../../intercept/sql/statement.js';
import type { EmptyStatement } from './effect.js';
import type { TableFinder } from './tables.js';

/** With others, such as HSET and DECR, an answer of 0 does not mean that nothing has changed. */
const REMOVES = /^(\w?DEL|UNLINK|\w?REM)$/;

export function hasMatchedNothing({ call }: CallOperation, result: Result | undefined): boolean {
  return result?.outcome === rowsOutcome(0) || (result?.outcome === '0' && REMOVES.test(call.verb));
}

interface Uses extends Pick<Statement, 'verb' | 'subject' | 'writes'> {
  readonly hasMatched: boolean;
  /** Whether it has come only while its process had a record in hand. */
  readonly isForRecords: boolean;
  readonly isPoll: boolean;
}

/** Finds the SQL of processes that never matches a row, on a table that none of their writes changes. */
export class EmptyStatements {
  /** By the statement's text. */
  private readonly uses = new Map<string, Uses>();

  add(operation: CallOperation, result: Result | undefined): void {
    for (const { verb, subject, writes, text } of (operation.call as Partial<SqlCall>).statements ?? []) {
      const known = this.uses.get(text);
      this.uses.set(text, {
        verb,
        writes,
        subject,
        hasMatched: known?.hasMatched || !hasMatchedNothing(operation, result),
        isForRecords: known?.isForRecords !== false && operation.owner.hasWorkInHand,
        isPoll: known?.isPoll || operation.isRoutine,
      });
    }
  }

  list(tableOf: TableFinder): EmptyStatement[] {
    const all = [...this.uses.values()].map((uses) => ({ ...uses, table: tableOf(uses.subject) }));
    const matched = all.filter(({ hasMatched }) => hasMatched);
    return all.flatMap(({ verb, table, writes, isForRecords, isPoll }) => {
      // A read that finds nothing is no news of a table in which another read finds rows.
      const isUsed = matched.some((other) => other.table === table && (other.writes || !writes));
      return table === undefined || isUsed || isPoll || !(writes || isForRecords) ? [] : { verb, table, isForRecords };
    });
  }
}
