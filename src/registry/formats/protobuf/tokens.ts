const SPACE = /(?:[ \t\r\n]+|\/\/[^\n]*|\/\*[\s\S]*?\*\/)*/y;
const WORD = /[\w.-]+/y;
const QUOTED = /"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'/y;
const TRAILING_COMMENT = /[ \t]*\/\*[\s\S]*?\*\/[ \t]*/y;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export function quote(text: string): string {
  const letterOf = (char: string) => Object.keys(ESCAPES).find((letter) => ESCAPES[letter] === char);
  return `"${text.replace(/[\\'"\p{Cc}]/gu, (char) => (/[\\'"]/.test(char) || letterOf(char) ? `\\${letterOf(char) ?? char}` : char))}"`;
}

/** What is not in quotes stays as it is. */
export function unquote(token: string): string {
  if (!/^["']/.test(token)) return token;
  return token.slice(1, -1).replace(/\\(?:[xX]([\da-fA-F]{1,2})|([0-7]{1,3})|([\s\S]))/g, (_, hex, octal, char) => {
    return char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8));
  });
}

/** Reads `.proto` text from front to back. */
export class Tokens {
  private at = 0;

  constructor(private readonly text: string) {}

  /** The next character that counts, or '' at the end. */
  peek(): string {
    this.match(SPACE);
    return this.text.charAt(this.at);
  }

  skip(char: string): boolean {
    const isThere = this.peek() === char;
    if (isThere) this.at++;
    return isThere;
  }

  expect(char: string): void {
    if (!this.skip(char)) throw this.unexpected(`"${char}"`);
  }

  word(): string {
    this.peek();
    const word = this.match(WORD);
    if (!word) throw this.unexpected('a word');
    return word;
  }

  integer(): number {
    const word = this.word();
    const number = /^(-?\d+|0x[\da-f]+)$/i.test(word) ? Number(word) : Number.NaN;
    if ((number | 0) !== number) throw this.error(`${word} is no integer of 32 bits`);
    return number;
  }

  get isAtString(): boolean {
    return /["']/.test(this.peek());
  }

  /** Adjacent strings are one. */
  string(): string {
    let text = '';
    do {
      this.peek();
      const token = this.match(QUOTED);
      if (!token) throw this.unexpected('a string, with both its quotes');
      text += unquote(token);
    } while (this.isAtString);
    return text;
  }

  /** The end of a field, an enum's value or a reservation. */
  endMember(): void {
    this.expect(';');
    if (this.match(TRAILING_COMMENT) && /[^\n]/.test(this.text.charAt(this.at))) {
      throw this.error("Confluent's parser takes nothing after a trailing /* comment */, not even a carriage return");
    }
  }

  error(message: string): Error {
    return new Error(`${message} (line ${this.text.slice(0, this.at).split('\n').length})`);
  }

  private unexpected(wanted: string): Error {
    const char = this.peek();
    const found = char ? JSON.stringify(char) : 'the end';
    return this.error(`expected ${wanted}, but found ${found}`);
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const [found = ''] = pattern.exec(this.text) ?? [];
    this.at += found.length;
    return found;
  }
}
