import { statementsIn } from '../sql/statement.js';
import { isOneOf, type Token } from '../sql/tokens.js';
import { decode, encode, Fields, message } from './messages.js';

/** A setting of the session: how far the cluster's clock is ahead of the server's. */
export const LEAD_SETTING = 'kafka_double.lead';
export const READS_CLOCK = /\bnow\s*\(|\b(current|transaction|statement|clock)_timestamp|localtimestamp|current_date/i;

const LEAD = `coalesce(nullif(current_setting('${LEAD_SETTING}', true), ''), '0')::interval`;
const FUNCTIONS = ['NOW', 'TRANSACTION_TIMESTAMP', 'STATEMENT_TIMESTAMP', 'CLOCK_TIMESTAMP'];
const KEYWORDS = ['CURRENT_TIMESTAMP', 'LOCALTIMESTAMP', 'CURRENT_DATE'];
/** In any other, such as CREATE TABLE, the change would outlast the test. */
const SHIFTED_VERBS = ['SELECT', 'INSERT', 'UPDATE', 'DELETE', 'MERGE', 'VALUES'];

/** How many tokens from `index` on read the clock. None where they do not. */
export function clockReadAt(tokens: readonly Token[], index: number): number {
  const [token, before] = [tokens[index], tokens[index - 1]];
  const isTable = isOneOf(before, ['FROM']) && !isOneOf(tokens[index - 4], ['EXTRACT']);
  if (isTable || isOneOf(before, ['.', 'AS', 'JOIN'])) return 0;
  const hasBracket = isOneOf(tokens[index + 1], ['(']);
  if (isOneOf(token, FUNCTIONS)) return hasBracket && isOneOf(tokens[index + 2], [')']) ? 3 : 0;
  if (!isOneOf(token, KEYWORDS)) return 0;
  return hasBracket ? 4 : 1;
}

/** Has each reading of the clock add the lead. It is a setting, since a prepared statement is sent only once. */
export function withShiftedClock(sql: string): string {
  let [shifted, from] = ['', 0];
  for (const { verb, tokens } of statementsIn(sql, 'postgres')) {
    for (const [index, { at, value }] of SHIFTED_VERBS.includes(verb) ? tokens.entries() : []) {
      const length = clockReadAt(tokens, index);
      const last = tokens[index + length - 1];
      if (length === 0 || !last) continue;
      const end = last.at + last.text.length;
      const reading = value === 'CURRENT_DATE' ? `(now() + ${LEAD})::date` : `${sql.slice(at, end)} + ${LEAD}`;
      // A subquery keeps the name of the column.
      shifted += `${sql.slice(from, at)}(SELECT ${reading} AS "${value.toLowerCase()}")`;
      from = end;
    }
  }
  return shifted + sql.slice(from);
}

/** For the messages of one request. */
export function shiftClockIn(bytes: Buffer): Buffer {
  const messages = decode(bytes).map((original) => {
    const { type, body } = original;
    if ((type !== 'Q' && type !== 'P') || !READS_CLOCK.test(body.toString('latin1'))) return original;
    const fields = new Fields(body);
    const name = type === 'P' ? [fields.text()] : [];
    const sql = fields.text();
    // Text in another encoding than UTF-8 would not survive.
    return sql.includes('\ufffd') ? original : message(type, ...name, withShiftedClock(sql), fields.rest());
  });
  return encode(messages);
}
