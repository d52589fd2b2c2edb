import { type Launched, launch } from '../launch.js';
import { Pool, type Pooled } from '../pool.js';
import type { ServerOptions } from '../types.js';
import type { Client } from './client.js';
import { Database } from './database.js';
import { POSTGRES } from './recipe.js';

/** A PostgreSQL with a database for each set-up that has been asked of it. */
export class PostgresServer implements Pooled {
  private readonly databases = new Map<string, Database>();
  /** Those of the present cluster. */
  private readonly used = new Set<Database>();
  private count = 0;

  constructor(readonly launched: Launched<Client>) {}

  get isUsable(): boolean {
    return this.launched.isRunning() && this.launched.client.isOpen;
  }

  /** The database that `key` stands for, as it was just after its set-up. */
  async open(key: string, schema: string | undefined, migrate: ServerOptions['migrate']): Promise<Database> {
    const known = this.databases.get(key);
    const database = known ?? new Database(this.launched, `test_${++this.count}`);
    this.used.add(database);
    await (known ? database.restore() : database.setUp(schema, migrate));
    this.databases.set(key, database);
    return database;
  }

  async rest(): Promise<void> {
    const databases = [...this.databases.values()];
    await Promise.all(databases.map((one) => (this.used.has(one) ? one.resetSession() : one.disconnect())));
    this.used.clear();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.databases.values()].map((database) => database.disconnect()));
    this.launched.client.close();
    await this.launched.stop();
  }
}

export const postgresServers = new Pool(async () => new PostgresServer(await launch(POSTGRES)));
