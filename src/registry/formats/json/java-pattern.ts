/** Java's escapes for sets of characters, where JavaScript's differ or are missing. */
const SETS: Record<string, string> = {
  d: '0-9',
  w: '0-9A-Za-z_',
  s: '\\t-\\r ',
  h: '\\t\\p{Zs}',
  v: '\\n-\\r\\x85\\u2028\\u2029',
};
const POSIX: Record<string, string> = {
  Lower: 'a-z',
  Upper: 'A-Z',
  Alpha: 'A-Za-z',
  Digit: '0-9',
  Alnum: '0-9A-Za-z',
  XDigit: '0-9A-Fa-f',
  ASCII: '\\0-\\x7f',
  Punct: '\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e',
  Graph: '\\x21-\\x7e',
  Print: '\\x20-\\x7e',
  Blank: ' \\t',
  Cntrl: '\\0-\\x1f\\x7f',
  Space: '\\t-\\r ',
};
const CONTROLS: Record<string, number> = { a: 7, t: 9, n: 10, f: 12, r: 13, e: 27 };
const OUTSIDE_SETS: Record<string, string> = {
  b: '\\b',
  B: '\\B',
  A: '(?<![^])',
  G: '(?<![^])',
  z: '(?![^])',
  Z: '(?=\\n?(?![^]))',
  R: `(?:\\r\\n|[${SETS.v}])`,
  X: '(?:\\P{M}\\p{M}*)',
};
const ANYTHING = '[\\s\\S]';

/**
 * Compiles a pattern of `java.util.regex`, and throws where Java would. Possessive quantifiers and atomic groups
 * backtrack here, and a Unicode block or a `java` class stands for any character.
 */
export function javaPattern(source: string): RegExp {
  try {
    return new RegExp(new Translation(source).alternatives(), 'v');
  } catch (error) {
    const cause = (error as Error).message.replace(/^Invalid regular expression.*: /s, '');
    throw new Error(`${source} is no pattern to Java: ${cause}`);
  }
}

const literal = (code: number) => `\\u{${code.toString(16)}}`;

class Translation {
  private rest: string;
  private flags = new Set<string>();
  private depth = 0;

  constructor(source: string) {
    const quoted = (text: string) => [...text].map((char) => `\\x{${char.codePointAt(0)?.toString(16)}}`).join('');
    this.rest = source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (all, text) => (text === undefined ? all : quoted(text)));
  }

  alternatives(): string {
    let result = '';
    for (this.skipComments(); this.rest && !(this.depth > 0 && this.rest.startsWith(')')); this.skipComments()) {
      if (this.take(/^\|/)) result += '|';
      else result += this.repeated(this.atom());
    }
    return result;
  }

  private repeated(atom: string): string {
    this.skipComments();
    const [, quantifier, mode] = (atom && this.take(/^([*+?]|\{\d+(?:,\d*)?\})([?+]?)/)) || [];
    return quantifier ? `(?:${atom})${quantifier}${mode === '?' ? mode : ''}` : atom;
  }

  private atom(): string {
    if (this.take(/^\(/)) return this.group();
    if (this.take(/^\[/)) return this.set();
    // A count with nothing before it counts for nothing.
    if (this.take(/^\{\d+(,\d*)?\}/)) return '';
    if (/^[*+?{)]/.test(this.rest)) throw new Error(`this ${this.rest[0]} needs a backslash`);
    if (this.take(/^\./)) return this.flags.has('s') ? ANYTHING : '.';
    if (this.take(/^\^/)) return this.flags.has('m') ? '(?<!.)' : '^';
    if (this.take(/^\$/)) return this.flags.has('m') ? '(?!.)' : String(OUTSIDE_SETS.Z);
    const [escaped, letter = ''] = this.take(/^\\(?:([bBAGzZRX])|[1-9]|k<\w+>)/) ?? [];
    if (escaped) return OUTSIDE_SETS[letter] ?? escaped;
    return `[${this.namedSet() ?? this.range(this.character())}]`;
  }

  private group(): string {
    const outer = this.flags;
    const [, on, off = '', end] = this.take(/^\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/) ?? [];
    if (end) this.flags = new Set([...outer, ...(on ?? '')].filter((flag) => !off.includes(flag)));
    if (end === ')') return '';
    const opening = end || this.take(/^\?>/) ? '?:' : (this.take(/^\?(<?[=!]|<[A-Za-z][A-Za-z\d]*>)/)?.[0] ?? '');
    this.depth++;
    const inner = this.alternatives();
    this.depth--;
    if (!this.take(/^\)/)) throw new Error('a group is not closed');
    this.flags = outer;
    return `(${opening}${inner})`;
  }

  private set(): string {
    const negation = this.take(/^\^/)?.[0] ?? '';
    const operands = [''];
    // A bracket that comes first stands for itself.
    for (let isFirst = true; isFirst || !this.take(/^\]/); isFirst = false) {
      if (!this.rest) throw new Error('a [ is not closed');
      if (this.take(/^&&/)) operands.push('');
      else operands[operands.length - 1] += this.take(/^\[/) ? this.set() : (this.namedSet() ?? this.span());
    }
    const nested = operands.filter(Boolean).map((operand) => `[${operand}]`);
    return `[${negation}${nested.join('&&')}]`;
  }

  private span(): string {
    const first = this.character();
    return this.range(first, this.take(/^-(?=[^[\]])/) ? this.character() : first);
  }

  private range(first: number, last = first): string {
    if (last < first) throw new Error('a range runs backwards');
    let result = `${literal(first)}-${literal(last)}`;
    if (!this.flags.has('i')) return result;
    const highest = this.flags.has('u') || this.flags.has('U') ? 0x1fff : 0x7f;
    for (let code = first; code <= Math.min(last, highest); code++) {
      const char = String.fromCodePoint(code);
      result += [char.toLowerCase(), char.toUpperCase()].filter((one) => one !== char && one.length === 1).join('');
    }
    return result;
  }

  private namedSet(): string | undefined {
    const [, letter] = this.take(/^\\([dwshv])/i) ?? [];
    if (letter) return `[${letter < 'a' ? '^' : ''}${SETS[letter.toLowerCase()]}]`;
    const [, p, long, short] = this.take(/^\\(p)(?:\{(.*?)\}|(.))/i) ?? [];
    return p && `[${p === 'P' ? '^' : ''}${property(String(long ?? short))}]`;
  }

  private character(): number {
    const [, ...hex] = this.take(/^\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4}))/) ?? [];
    if (hex.length > 0) return this.withLowSurrogate(Number.parseInt(hex.join(''), 16));
    const [, octal, control] = this.take(/^\\(?:0([0-3]?[0-7]{1,2})|c(.))/) ?? [];
    if (octal || control) return octal ? Number.parseInt(octal, 8) : String(control).charCodeAt(0) ^ 64;
    const [, slash, char = '\\'] = this.take(/^(\\?)(.)/su) ?? [];
    if (slash && char in CONTROLS) return Number(CONTROLS[char]);
    if (slash ? /[A-Za-z\d]/.test(char) : char === '\\') throw new Error(`\\${slash && char} is no escape here`);
    return Number(char.codePointAt(0));
  }

  private withLowSurrogate(code: number): number {
    const [, low] = (code >> 10 === 0x36 && this.take(/^\\u([dD][c-fC-F][\da-fA-F]{2})/)) || [];
    return low ? Number(String.fromCharCode(code, Number.parseInt(low, 16)).codePointAt(0)) : code;
  }

  private skipComments(): void {
    if (this.flags.has('x')) this.take(/^(\s|#.*)+/);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const found = pattern.exec(this.rest);
    if (found) this.rest = this.rest.slice(found[0].length);
    return found;
  }
}

function property(name: string): string {
  if (Object.hasOwn(POSIX, name)) return String(POSIX[name]);
  if (/^(In|java|blk=|block=)/.test(name)) return ANYTHING;
  const [, prefix, rest = ''] = /^(Is|\w+=)?(.*)/.exec(name) ?? [];
  if (prefix && Object.hasOwn(POSIX, rest) && !/^(Alpha|Lower|Upper)$/.test(rest)) return String(POSIX[rest]);
  const candidates = prefix ? [`Script=${rest}`, rest, rest.replace(/(?<=[a-z])[A-Z]/g, '_$&')] : [];
  const known = [...candidates, ...(/^[A-Z][a-zC]?$/.test(rest) ? [rest] : [])].find(isProperty);
  if (!known) throw new Error(`it has no class ${name}`);
  return `\\p{${known}}`;
}

function isProperty(name: string): boolean {
  try {
    return Boolean(new RegExp(`\\p{${name}}`, 'v'));
  } catch {
    return false;
  }
}
