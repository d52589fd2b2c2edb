import type { Server } from '../calls/server.js';
import type { Statement } from '../sql/statement.js';
import { isOneOf, splitTokens, type Token, tokenize } from '../sql/tokens.js';
import type { Session } from './session.js';
import { clockReadAt } from './shift-clock.js';

const CLOCK = String.raw`'\mnow\s*\(|_timestamp\M|localtimestamp'`;
/** Oids from here on are the user's own. */
const FIRST_OID = 16384;
const CATALOG_QUERY = `
  SELECT 'column', attname::text, '' FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
    WHERE pg_get_expr(adbin, adrelid) ~* ${CLOCK}
  UNION ALL SELECT 'code', proname::text, prosrc FROM pg_proc WHERE oid >= ${FIRST_OID} AND prosrc ~* ${CLOCK}
  UNION ALL SELECT 'code', relname::text, pg_get_viewdef(oid) FROM pg_class
    WHERE oid >= ${FIRST_OID} AND relkind = 'v' AND pg_get_viewdef(oid) ~* ${CLOCK}`;
const COMPARISONS = ['<', '>', '<=', '>=', 'BETWEEN'];
const BOUNDARIES = ['AND', 'OR', 'WHERE', 'SET', 'WHEN', 'THEN', 'HAVING', 'RETURNING', 'ORDER', ';'];
/** Beside such a span it does not matter that a row looks a few minutes older. */
const LONG_SPAN = /hour|day|week|mon|year/i;

/** Where the schema itself reads the server's clock, which no change to a statement reaches. */
export class SchemaClock {
  /** Those that a default or a trigger fills with the time. */
  private readonly stampedColumns = new Set<string>();
  /** The functions and views that compare with the time. */
  private readonly comparingCode = new Set<string>();
  private isRead = false;

  constructor(private readonly server: Server) {}

  /** Has real time pass if these statements would otherwise get a wrong answer. */
  async check(statements: readonly Statement[], session: Session): Promise<void> {
    if (!this.isRead && session.isUsable && session.answers.isSynced && session.answers.status === 'I')
      await this.read(session);
    for (const { verb, tokens, label } of statements) {
      if (verb === 'CREATE' || verb === 'ALTER') this.isRead = false;
      else {
        const cause = this.causeIn(tokens);
        if (cause) this.server.keepRealTime(`${label} ${cause}`, 'kafka.postgres()');
      }
    }
  }

  private async read(session: Session): Promise<void> {
    this.isRead = true;
    for (const [kind, name, code] of (await session.query(CATALOG_QUERY)) ?? []) {
      const tokens = tokenize(String(code), 'postgres');
      if (kind === 'column') this.stampedColumns.add(String(name).toUpperCase());
      if (clockComparisonsIn(tokens).length > 0) this.comparingCode.add(String(name).toUpperCase());
      for (const [index, token] of tokens.entries()) {
        const target = tokens[index - (isOneOf(tokens[index - 1], [':']) ? 2 : 1)];
        const isStamp = isOneOf(token, ['=']) && clockReadAt(tokens, index + 1) > 0;
        if (isStamp && target) this.stampedColumns.add(target.value.toUpperCase());
      }
    }
  }

  private causeIn(tokens: readonly Token[]): string | undefined {
    const find = (among: readonly Token[], names: Set<string>) =>
      names.size === 0 ? undefined : among.find(({ value }) => names.has(value.toUpperCase()))?.text;
    const code = find(tokens, this.comparingCode);
    if (code) return `uses ${code}, which reads PostgreSQL's clock`;
    const spans = clockComparisonsIn(tokens).filter(
      (condition) =>
        condition.some((token) => isOneOf(token, ['+', '-'])) &&
        !condition.some(({ kind, text }) => kind === 'literal' && LONG_SPAN.test(text)),
    );
    const column = find(spans.flat(), this.stampedColumns);
    return column && `asks for the age of ${column}, which PostgreSQL fills from its own clock`;
  }
}

function clockComparisonsIn(tokens: readonly Token[]): Token[][] {
  return splitTokens(tokens, (token) => isOneOf(token, BOUNDARIES)).filter(
    (condition) =>
      condition.some((token) => isOneOf(token, COMPARISONS)) &&
      condition.some((_, at) => clockReadAt(condition, at) > 0),
  );
}
