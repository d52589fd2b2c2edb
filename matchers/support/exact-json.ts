import { isValidText } from './exact-text.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MAY_BE_ROUNDED = /[\d.]{16}|\d[eE][+-]?\d{3}/;

/** A number in JSON that no JavaScript number spells, such as a 64-bit id. */
export class LongNumber {
  constructor(readonly digits: string) {}
}

/** Text that is no JSON stays text. */
export function parseJson(text: string): unknown {
  try {
    return isValidText(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** One spelling for each value. */
function normalDecimal(spelling: string): string {
  const [, sign, whole = '', fraction = '', exponent = 0] = /^(-?)(\d+)\.?(\d*)(?:e(.+))?$/i.exec(spelling) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  const significant = digits.replace(/0+$/, '');
  return (
    significant && `${sign}${significant}e${Number(exponent) - fraction.length + digits.length - significant.length}`
  );
}

export function isRounded(spelling: string): boolean {
  return normalDecimal(spelling) !== normalDecimal(String(Number(spelling)));
}

/** `parsed` is what `parseJson` made of the text. It comes back itself unless that has rounded a number. */
export function withLongNumbers(parsed: unknown, text: string): unknown {
  if (typeof parsed === 'string' || !MAY_BE_ROUNDED.test(text)) return parsed;
  const quoted = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] !== '"' && isRounded(token) ? `"${token}"` : token,
  );
  return quoted === text ? parsed : merge(parsed, JSON.parse(quoted));
}

function merge(rounded: unknown, quoted: unknown): unknown {
  if (typeof rounded === 'number' && typeof quoted === 'string') return new LongNumber(quoted);
  return mapFields(rounded, (field, key) => merge(field, Object(quoted)[key]));
}

/** A copy of an array or an object. Anything else comes back as it is. */
export function mapFields(data: unknown, change: (field: unknown, key: string | number) => unknown): unknown {
  if (Array.isArray(data)) return data.map(change);
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, field]) => [key, change(field, key)]));
}
