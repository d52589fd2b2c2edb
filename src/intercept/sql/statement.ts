import { printable } from '../../history/words.js';
import { type Dialect, isOneOf, splitTokens, type Token, tokenize } from './tokens.js';

const words = (text: string) => text.split(' ');
const CHANGES_ROWS = words('INSERT UPDATE DELETE MERGE REPLACE');
const READS = words('SELECT VALUES TABLE EXPLAIN FETCH DECLARE CLOSE LISTEN UNLISTEN PREPARE LOCK');
const IN_TRANSACTION = words('BEGIN SAVEPOINT RELEASE ROLLBACK');
const SETS_UP = words('SET SHOW RESET DISCARD DEALLOCATE USE DESCRIBE');
const SYNONYMS: Readonly<Record<string, string>> = { START: 'BEGIN', END: 'COMMIT', ABORT: 'ROLLBACK' };
/** They come between a verb and the name of its table. */
const FILLERS = words(
  'INTO FROM ONLY TABLE IGNORE LOW_PRIORITY IF NOT EXISTS OR REPLACE UNIQUE INDEX TEMP TEMPORARY UNLOGGED CONCURRENTLY ' +
    'MATERIALIZED VIEW FUNCTION TRIGGER TYPE SCHEMA SEQUENCE EXTENSION DATABASE',
);
const CATALOG = /^(pg_|information_schema\.)/i;
/** What drivers ask to find out where they are. */
const HARMLESS_FUNCTION = /^(version|current_\w+|database|now|set_config)$/i;
/** Any other function that a SELECT is there to run may write. */
const BUILT_IN =
  /^(pg_\w+|version|current_\w+|database|now|set_config|\w+_timestamp|extract|cast|coalesce|count|exists|unnest|generate_series|jsonb?_\w+)$/i;
const LONGEST_TEXT = 500;
const MOST_REMEMBERED = 1000;

/** One statement of SQL, as far as a history and a fault need to know it. */
export interface Statement {
  /** Such as "INSERT". */
  readonly verb: string;
  /** The table or function that it names first. */
  readonly subject: string | undefined;
  /** Such as "INSERT invoices". */
  readonly label: string;
  /** With a `?` for each literal. */
  readonly text: string;
  readonly writes: boolean;
  /** It writes or locks rows, so those that it returns are work that the caller has taken on. */
  readonly claims: boolean;
  /** It only sets a session up or looks at the catalog, as drivers do. */
  readonly isSetUp: boolean;
  readonly tokens: readonly Token[];
}

const remembered = new Map<string, readonly Statement[]>();

export function statementsIn(sql: string, dialect: Dialect): readonly Statement[] {
  const key = `${dialect} ${sql}`;
  const statements =
    remembered.get(key) ?? splitTokens(tokenize(sql, dialect), (token) => isOneOf(token, [';'])).map(summarise);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (sql.length <= 10 * LONGEST_TEXT) remembered.set(key, statements);
  return statements;
}

function summarise(tokens: Token[]): Statement {
  const at = verbIndex(tokens);
  const word = tokens[at]?.kind === 'word' && /^[A-Z]{2,12}$/.test(tokens[at].value) ? tokens[at].value : 'SQL';
  const verb = SYNONYMS[word] ?? word;
  const subject = subjectOf(verb, tokens.slice(at + 1));
  const called = verb === 'SELECT' ? functionsRunBy(tokens.slice(at + 1)) : [];
  const writes =
    ![READS, IN_TRANSACTION, SETS_UP].some((verbs) => verbs.includes(verb)) ||
    called.some((name) => !BUILT_IN.test(name));
  const isHarmless = (name: string | undefined) => name === undefined || HARMLESS_FUNCTION.test(name);
  const asksNothing = verb === 'SELECT' && isHarmless(subject) && called.every(isHarmless);
  const readsCatalog = verb === 'SELECT' && isOneOf(tokens[at + 1 + fromIndex(tokens.slice(at + 1))], ['FROM']);
  return {
    verb,
    subject,
    label: printable(subject === undefined ? verb : `${verb} ${subject}`),
    text: textOf(tokens),
    writes,
    claims: writes || tokens.some((token, index) => isOneOf(token, ['FOR']) && isOneOf(tokens[index + 1], ['UPDATE'])),
    isSetUp: SETS_UP.includes(verb) || asksNothing || (readsCatalog && CATALOG.test(subject ?? '')),
    tokens,
  };
}

/** Under WITH, the first part that changes rows stands for the whole. */
function verbIndex(tokens: readonly Token[]): number {
  const first = Math.max(
    0,
    tokens.findIndex((token) => !isOneOf(token, ['('])),
  );
  if (!isOneOf(tokens[first], ['WITH'])) return first;
  const find = (verbs: string[]) =>
    tokens.findIndex((token, index) => isOneOf(token, verbs) && isOneOf(tokens[index - 1], ['(', ')']));
  return [find(CHANGES_ROWS), find(['SELECT']), first].find((index) => index >= 0) ?? first;
}

function subjectOf(verb: string, rest: readonly Token[]): string | undefined {
  if (verb === 'COMMIT' || IN_TRANSACTION.includes(verb) || SETS_UP.includes(verb)) return undefined;
  if (verb !== 'SELECT')
    return nameAt(
      rest,
      rest.findIndex((token) => !isOneOf(token, FILLERS)),
    );
  const called = rest.findIndex((token, index) => token.kind !== 'sign' && isOneOf(rest[index + 1], ['(']));
  const from = fromIndex(rest);
  return nameAt(rest, from < 0 ? called : from + 1);
}

/** For what follows SELECT. Beside a table, a function is taken to compute a column. */
function functionsRunBy(rest: readonly Token[]): string[] {
  const isCalled = (index: number) => nameAt(rest, index) !== undefined && isOneOf(rest[index + 1], ['(']);
  const from = fromIndex(rest);
  const source = from + (isOneOf(rest[from + 2], ['.']) ? 3 : 1);
  if (from >= 0) return isCalled(source) ? [String(nameAt(rest, source))] : [];
  return rest.flatMap((_, index) => (isCalled(index) ? String(nameAt(rest, index)) : []));
}

/** That of the first FROM which a table follows. */
function fromIndex(tokens: readonly Token[]): number {
  return tokens.findIndex(
    (token, index) =>
      isOneOf(token, ['FROM']) &&
      nameAt(tokens, index + 1) !== undefined &&
      !isOneOf(tokens[index - 1], ['DISTINCT']) &&
      !isOneOf(tokens[index - 3], ['EXTRACT', 'SUBSTRING', 'TRIM']),
  );
}

function nameAt(tokens: readonly Token[], index: number): string | undefined {
  const token = tokens[index];
  if (token?.kind !== 'word' && token?.kind !== 'name') return undefined;
  const name = token.kind === 'name' ? token.value : token.text;
  const inner = isOneOf(tokens[index + 1], ['.']) ? nameAt(tokens, index + 2) : undefined;
  if (inner === undefined) return name;
  return name === 'public' ? inner : `${name}.${inner}`;
}

function textOf(tokens: readonly Token[]): string {
  let [text, end] = ['', Number.POSITIVE_INFINITY];
  for (const token of tokens) {
    text += (token.at > end ? ' ' : '') + (token.kind === 'literal' ? '?' : token.text);
    end = token.at + token.text.length;
    if (text.length > LONGEST_TEXT) return `${text.slice(0, LONGEST_TEXT)}…`;
  }
  return text;
}
