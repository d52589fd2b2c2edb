/** RE2 writes out each counted repeat, so a short pattern can become a program of millions of steps. */
const MAX_PROGRAM_SIZE = 100_000;
/** RE2's own bound on a count, and on the product of nested ones. */
const MAX_REPEATS = 1000;

export type Pattern = { readonly matches: (text: string) => boolean } | { readonly problem: string };

/** A client's regular expression, read as RE2 as Kafka does. It must match the whole text. */
export function compilePattern(source: string): Pattern {
  if (programSize(source) > MAX_PROGRAM_SIZE) return { problem: 'expression too large' };
  const { RE2JS, RE2JSSyntaxException }: typeof import('re2js') = require('re2js');
  try {
    const compiled = RE2JS.compile(source);
    return { matches: (text) => compiled.matches(text) };
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    return { problem: error.getDescription() };
  }
}

/** An estimate from above: a repeated group is taken to be the whole pattern. */
function programSize(source: string): number {
  let [size, groupRepeats] = [source.length, 1];
  for (const match of source.matchAll(/\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.min(Math.max(1, Number(match[2] || match[1])), MAX_REPEATS);
    if (source[match.index - 1] === ')') groupRepeats = Math.min(groupRepeats * count, MAX_REPEATS);
    else size += count;
  }
  return size * groupRepeats;
}
