import { pathToFileURL } from 'node:url';
import { InvalidOptionError } from '../../base/errors.js';
import { Client } from '../../servers/postgres/client.js';
import { applySchema, readSchema } from '../../servers/postgres/schema.js';
import { UsageError } from '../usage-error.js';

/** What one `--schema` says. */
export interface SchemaFile {
  readonly path: string;
  readonly sql: string;
}

export function readSchemaFile(path: string): SchemaFile {
  try {
    return { path, sql: readSchema(pathToFileURL(path)) };
  } catch (error) {
    throw error instanceof InvalidOptionError ? new UsageError(`--schema: ${error.problem}`) : error;
  }
}

/** Each on a connection of its own, since a dump changes the settings of its session. */
export async function applySchemaFiles(files: readonly SchemaFile[], url: string): Promise<void> {
  const { port, password, pathname } = new URL(url);
  for (const { path, sql } of files) {
    const client = await Client.connect({ port: Number(port), password }, pathname.slice(1));
    try {
      await applySchema(client, sql);
    } catch (error) {
      throw error instanceof InvalidOptionError ? new UsageError(`--schema ${path}: ${error.problem}`) : error;
    } finally {
      client.close();
    }
  }
}
