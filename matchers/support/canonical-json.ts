import { types } from 'node:util';
import { isRounded, LongNumber } from './exact-json.js';

/** The bytes of any of JavaScript's holders of them. */
export function bytesIn(value: unknown): Buffer | undefined {
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return types.isAnyArrayBuffer(value) ? Buffer.from(value) : undefined;
}

/** Whether JSON would write it as `{}`, whatever it holds. */
function isOpaque(value: object): boolean {
  if (types.isMap(value) || types.isSet(value) || types.isPromise(value)) return true;
  const prototype = Object.getPrototypeOf(value);
  return Object.keys(value).length === 0 && prototype !== null && Object.getPrototypeOf(prototype) !== null;
}

/** A number beyond 2^53 may have been rounded from any of several ids. */
export function isAmbiguous(value: unknown): boolean {
  if (typeof value === 'number') return !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return typeof value === 'function' || typeof value === 'symbol';
}

/** JSON with its fields in order and no number rounded. `refuse` is given each part that may stand for several values. */
export function canonicalJson(given: unknown, refuse?: (part: unknown) => never): string {
  const write = (part: unknown): string => {
    const holder = bytesIn(part) ?? Object(part);
    const value: unknown = typeof part === 'object' && typeof holder.toJSON === 'function' ? holder.toJSON() : part;
    if (value instanceof LongNumber) return value.digits;
    if (typeof value === 'bigint') return String(isRounded(String(value)) ? value : Number(value));
    if (isAmbiguous(value)) refuse?.(value);
    if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
    if (Array.isArray(value)) return `[${Array.from(value, write).join()}]`;
    if (isOpaque(value)) refuse?.(value);
    const fields = Object.entries(value).filter(([, field]) => field !== undefined && typeof field !== 'function');
    fields.sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${write(field)}`).join()}}`;
  };
  return write(given);
}
