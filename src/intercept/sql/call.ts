import { counted, listOf } from '../../history/words.js';
import type { Call, SeenSqlCall } from '../calls/call.js';
import { contentOf } from '../calls/digest.js';
import { type Statement, statementsIn } from './statement.js';
import type { Dialect } from './tokens.js';

/** A serialization failure, and a deadlock. Each means "try the transaction again". */
const CONFLICT = { postgres: '40001', mysql: 1213 };

export interface SqlCall extends Call {
  readonly statements: readonly Statement[];
}

/** For all that one request executes. Nothing where it only sets the session up. `bytes` tell calls apart. */
export function sqlCall(dialect: Dialect, executed: readonly SeenSqlCall[], bytes: Buffer): SqlCall | undefined {
  const statements = executed
    .flatMap(({ statement }) => statementsIn(statement, dialect))
    .filter((one) => !one.isSetUp);
  const main = statements.find(({ writes }) => writes) ?? statements[0];
  if (!main) return undefined;
  const text = listOf([...new Set(statements.map((one) => one.text))], 5, '; ');
  return {
    protocol: dialect,
    verb: main.verb,
    label: listOf([...new Set(statements.map(({ label }) => label))], 4, '; '),
    statement: text,
    shape: text,
    content: contentOf(bytes),
    writes: main.writes,
    statements,
    seen: () => executed,
    transientErrors: (phase) => (phase === 'before' && main.writes ? [CONFLICT[dialect]] : []),
  };
}

export function rowsOutcome(rows: number | undefined): string {
  return rows === undefined ? 'ok' : counted(rows, 'row');
}
