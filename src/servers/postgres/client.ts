import { Socket } from 'node:net';
import type pg from 'pg';
import { LOOPBACK } from '../../base/address.js';
import type { Access } from '../recipe.js';

export const USER = 'test';

export function urlOf({ port, password }: Access, database: string): string {
  return `postgres://${USER}:${password}@${LOOPBACK}:${port}/${database}`;
}

/** A connection that keeps this process alive only while it is asked something. */
export class Client {
  isOpen = true;
  private queries = 0;

  private constructor(
    private readonly client: pg.Client,
    private readonly socket: Socket,
  ) {
    client.on('error', () => this.close());
  }

  static async connect({ port, password }: Access, database: string): Promise<Client> {
    const { Client: PgClient }: typeof pg = require('pg');
    const socket = new Socket();
    // All is given, so that the PG… variables that are meant for the app change nothing.
    const settings = { host: LOOPBACK, port, user: USER, password, database, ssl: false, options: ' ' };
    const client = new Client(new PgClient({ ...settings, stream: () => socket }), socket);
    await client.client.connect().catch((error) => {
      client.close();
      throw error;
    });
    socket.unref();
    return client;
  }

  get isBusy(): boolean {
    return this.queries > 0;
  }

  /** The rows of its last statement. */
  async query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    if (this.queries++ === 0) this.socket.ref();
    try {
      const results = [await this.client.query(sql, values && [...values])].flat();
      return results.at(-1)?.rows ?? [];
    } finally {
      if (--this.queries === 0) this.socket.unref();
    }
  }

  close(): void {
    this.isOpen = false;
    this.socket.destroy();
  }
}
