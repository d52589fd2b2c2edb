export type Dialect = 'postgres' | 'mysql';

export interface Token {
  readonly kind: 'word' | 'name' | 'literal' | 'sign';
  /** A word is in upper case, and a quoted name is without its quotes. */
  readonly value: string;
  readonly text: string;
  readonly at: number;
}

const NUMBER = String.raw`\d[\w.]*`;
const WORD = String.raw`(?<word>[\p{L}_@][\p{L}\p{N}_$]*)`;
const SIGN = String.raw`(?<sign>\$\d+|[<>!]=|<>|::|->>?|\S)`;
/** A quote that never ends takes the rest, so that no part of a value passes for a word. */
const quoted = (quote: string, hasEscapes = false) =>
  `${quote}[^${quote}${hasEscapes ? String.raw`\\]*(?:(?:\\.?|${quote}${quote})[^${quote}\\` : `]*(?:${quote}${quote}[^${quote}`}]*)*${quote}?`;

const PATTERNS: Record<Dialect, RegExp> = {
  postgres: pattern(
    String.raw`--[^\n]*`,
    [`[Ee]${quoted("'", true)}`, quoted("'"), String.raw`(?<tag>\$(?:[\p{L}_]\w*)?\$).*?(?:\k<tag>|$)`],
    quoted('"'),
  ),
  mysql: pattern(String.raw`(?:--\s|#)[^\n]*`, [quoted("'", true), quoted('"', true)], quoted('`')),
};

function pattern(lineComment: string, strings: string[], name: string): RegExp {
  const literal = `(?<literal>${[...strings, NUMBER].join('|')})`;
  return new RegExp(
    [lineComment, String.raw`/\*.*?(?:\*/|$)`, literal, `(?<name>${name})`, WORD, SIGN].join('|'),
    'gsu',
  );
}

/** Without comments. It takes any text, since only the server judges it. */
export function tokenize(sql: string, dialect: Dialect): Token[] {
  const tokens: Token[] = [];
  for (const { 0: text, index: at, groups = {} } of sql.matchAll(PATTERNS[dialect])) {
    if (groups.word) tokens.push({ kind: 'word', value: text.toUpperCase(), text, at });
    else if (groups.name) tokens.push({ kind: 'name', value: text.slice(1, -1), text, at });
    else if (groups.literal) tokens.push({ kind: 'literal', value: '?', text, at });
    else if (groups.sign) tokens.push({ kind: 'sign', value: text, text, at });
  }
  return tokens;
}

/** The runs between those for which `isSeparator` holds, without empty ones. */
export function splitTokens(tokens: readonly Token[], isSeparator: (token: Token) => boolean): Token[][] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    if (isSeparator(token)) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  return runs.filter((run) => run.length > 0);
}

export function isOneOf(token: Token | undefined, values: readonly string[]): boolean {
  return token !== undefined && token.kind !== 'name' && values.includes(token.value);
}
