import { InvalidOptionError } from '../../base/errors.js';
import type { Launched } from '../launch.js';
import type { ServerOptions } from '../types.js';
import { Client, urlOf } from './client.js';
import { applySchema } from './schema.js';
import { RESTORE, TAKE_SNAPSHOT } from './snapshot.js';

const IN_USE = '55006';

/** One database, which is set up once and can be put back as it was then. */
export class Database {
  readonly url: string;
  private client: Promise<Client> | undefined;

  constructor(
    private readonly server: Launched<Client>,
    private readonly name: string,
  ) {
    this.url = urlOf(server, name);
  }

  async setUp(schema: string | undefined, migrate: ServerOptions['migrate']): Promise<void> {
    const { server, name } = this;
    await server.client.query(`CREATE DATABASE ${name}`);
    // Each on a connection of its own, since a dump changes the settings of its session.
    if (schema !== undefined) await this.once((client) => applySchema(client, schema));
    await migrate?.(this.url);
    await this.once((client) => client.query(TAKE_SNAPSHOT));
    await server.client.query(`CREATE DATABASE ${name}_template TEMPLATE ${name}`).catch((error) => {
      if (error.code !== IN_USE) throw error;
      throw new InvalidOptionError(
        'options.migrate',
        'it has left a connection open. End its client or pool before it returns.',
      );
    });
  }

  async restore(): Promise<void> {
    const { server, name } = this;
    const [result] = await this.query<{ restored: boolean }>(RESTORE).catch(() => []);
    if (result?.restored) return;
    // The schema has changed in a way that cannot be undone.
    await this.disconnect();
    await server.client.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    await server.client.query(`CREATE DATABASE ${name} TEMPLATE ${name}_template`);
    // A copy does not have the settings of its template.
    await this.once((client) => client.query(RESTORE));
  }

  async query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    this.client ??= Client.connect(this.server, this.name);
    return (await this.client).query<Row>(sql, values);
  }

  /** Undoes what the test has done to the session. */
  async resetSession(): Promise<void> {
    const client = await this.client?.catch(() => undefined);
    if (!client?.isOpen || client.isBusy) return this.disconnect();
    const reset = 'ROLLBACK; RESET SESSION AUTHORIZATION; RESET ALL; DEALLOCATE ALL; SELECT pg_advisory_unlock_all()';
    await client.query(reset).catch(() => this.disconnect());
  }

  async disconnect(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    (await client?.catch(() => undefined))?.close();
  }

  private async once(use: (client: Client) => Promise<unknown>): Promise<void> {
    const client = await Client.connect(this.server, this.name);
    await use(client).finally(() => client.close());
  }
}
