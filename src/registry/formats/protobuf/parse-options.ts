import type { Option, OptionValue } from './proto-file.js';
import { quote, type Tokens } from './tokens.js';

/** What follows the word `option`. */
export function optionStatement(tokens: Tokens): Option {
  const read = option(tokens);
  tokens.expect(';');
  return read;
}

/** The options in brackets, if there are any. */
export function optionList(tokens: Tokens): Option[] {
  if (!tokens.skip('[')) return [];
  const options = [option(tokens)];
  while (tokens.skip(',')) options.push(option(tokens));
  tokens.expect(']');
  return options;
}

function option(tokens: Tokens): Option {
  const name = optionName(tokens);
  const path: string[] = [];
  while (tokens.skip('.')) {
    const step = optionName(tokens);
    path.push(...(step.startsWith('(') ? [step] : step.split('.')));
  }
  tokens.expect('=');
  return { name, path, value: optionValue(tokens) };
}

function optionName(tokens: Tokens): string {
  const [open, close] = ['()', '[]'].find((pair) => tokens.skip(pair.charAt(0))) ?? '';
  const word = tokens.word();
  if (close) tokens.expect(close);
  return close ? open + word + close : word;
}

function optionValue(tokens: Tokens): OptionValue {
  if (tokens.isAtString) return quote(tokens.string());
  if (tokens.skip('[')) {
    const list: OptionValue[] = [];
    while (!tokens.skip(']')) {
      list.push(optionValue(tokens));
      if (tokens.peek() !== ']') tokens.expect(',');
    }
    return list;
  }
  if (!tokens.skip('{')) return tokens.word();
  const map = new Map<string, OptionValue>();
  while (!tokens.skip('}')) {
    const key = optionName(tokens);
    if (tokens.peek() !== '{') tokens.expect(':');
    const [earlier, value] = [map.get(key), optionValue(tokens)];
    map.set(key, earlier === undefined ? value : [earlier, value].flat());
    if (!tokens.skip(',')) tokens.skip(';');
  }
  return map;
}
