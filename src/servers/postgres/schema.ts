import { readFileSync } from 'node:fs';
import { InvalidOptionError } from '../../base/errors.js';
import type { Client } from './client.js';

/** pg_dump puts these around what it writes. They mean something to psql alone. */
const DUMP_GUARD = /^\\(un)?restrict \w+/gm;

/** The SQL of the option `schema`. */
export function readSchema(schema: string | URL): string {
  if (typeof schema === 'string' && !/^[^\n;]*\.sql$/i.test(schema)) return schema;
  let bytes: Buffer;
  try {
    bytes = readFileSync(typeof schema === 'string' && schema.startsWith('file:') ? new URL(schema) : schema);
  } catch (error) {
    throw new InvalidOptionError('options.schema', `cannot read ${schema}: ${(error as Error).message}`);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InvalidOptionError('options.schema', `${schema} is not UTF-8. Save it with that encoding.`);
  }
}

export async function applySchema(client: Client, sql: string): Promise<void> {
  const text = sql.replace(/^\ufeff/, '').replace(DUMP_GUARD, '');
  if (text.includes('\0')) throw new InvalidOptionError('options.schema', 'it holds a zero byte. Save it as UTF-8.');
  await client.query(text).catch((error: Error & { position?: string }) => {
    const before = [...text].slice(0, Number(error.position ?? 0)).join('');
    const line = error.position ? `line ${before.split(/\r\n?|\n/).length}: ` : '';
    throw new InvalidOptionError('options.schema', `PostgreSQL refuses it: ${line}${error.message}`);
  });
}
