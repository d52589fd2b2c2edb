import { LOOPBACK } from '../base/address.js';
import type { ProvidedServer } from '../intercept/calls/server.js';
import type { Reply } from '../intercept/redis/resp.js';
import type { Launched } from '../servers/launch.js';
import type { Pool, Pooled } from '../servers/pool.js';
import { readSchema } from '../servers/postgres/schema.js';
import { type PostgresServer, postgresServers } from '../servers/postgres/server.js';
import { Client } from '../servers/redis/client.js';
import { redisServers } from '../servers/redis/server.js';
import type { Postgres, PostgresOptions, Redis, RedisOptions, ServerOptions } from '../servers/types.js';
import { outsideProcesses } from '../sim/node/current-process.js';
import type { ClusterClock } from '../sim/time/cluster-clock.js';
import { checkKeys, invalid } from './handles/arguments.js';
import type { Lifecycle } from './lifecycle.js';

/** `kafka.postgres` and `kafka.redis`. The same options give the same handle. */
export class ProvidedServers {
  readonly byAddress = new Map<string, ProvidedServer>();
  /** Those that have been opened. */
  readonly databases: Postgres[] = [];
  readonly redises: Redis[] = [];
  private readonly handles = new Map<string, Promise<unknown>>();
  private readonly releases: (() => unknown)[] = [];
  private postgresServer: Promise<PostgresServer> | undefined;

  constructor(
    private readonly clock: ClusterClock,
    private readonly lifecycle: Pick<Lifecycle, 'assertNotStopped'>,
  ) {}

  readonly postgres = async (options: PostgresOptions = {}): Promise<Postgres> => {
    checkOptions(options, 'schema');
    const { schema: given, migrate } = options;
    if (given !== undefined && typeof given !== 'string' && typeof given?.href !== 'string')
      throw invalid('options.schema', 'SQL, or the path of a .sql file', given);
    const schema = given === undefined ? undefined : readSchema(given);
    return this.handle(keyOf('postgres', options, schema), async (key) => {
      this.postgresServer ??= this.take(postgresServers);
      const database = await (await this.postgresServer).open(key, schema, migrate);
      const handle: Postgres = {
        url: database.url,
        query: (sql, values) => this.use(() => database.query(sql, values)),
      };
      this.databases.push(handle);
      return handle;
    });
  };

  readonly redis = async (options: RedisOptions = {}): Promise<Redis> => {
    checkOptions(options);
    return this.handle(keyOf('redis', options), async (key) => {
      const server = await this.take(redisServers);
      await server.open(key, options.migrate);
      const client = await Client.connect(server.launched);
      this.releases.unshift(() => client.close());
      const call = async (...words: (string | number | Uint8Array)[]) =>
        asText(await client.call(...words.map((word) => (ArrayBuffer.isView(word) ? Buffer.from(word) : word))));
      const handle = { url: server.url, call: (...words) => this.use(() => call(...words)) } as Redis;
      this.redises.push(handle);
      return handle;
    });
  };

  /** Hands the servers on to the next cluster. */
  async release(): Promise<void> {
    await Promise.allSettled(this.handles.values());
    for (const release of this.releases.splice(0)) await release();
  }

  private handle<T>(key: string, open: (key: string) => Promise<T>): Promise<T> {
    this.lifecycle.assertNotStopped();
    const handle = (this.handles.get(key) as Promise<T> | undefined) ?? outsideProcesses(() => open(key));
    this.handles.set(key, handle);
    return handle;
  }

  private async use<T>(ask: () => Promise<T>): Promise<T> {
    this.lifecycle.assertNotStopped();
    this.clock.tellFollowers();
    return ask();
  }

  private async take<Server extends Pooled & { readonly launched: Launched<unknown> }>(
    pool: Pool<Server>,
  ): Promise<Server> {
    const { clock } = this;
    const server = await pool.take();
    const { clock: serverClock, port } = server.launched;
    const follow = () => serverClock?.set(clock.skips ? clock.now() : 0);
    follow();
    clock.followers.add(follow);
    this.byAddress.set(`${LOOPBACK}:${port}`, { followsClock: serverClock !== undefined });
    this.releases.push(() => {
      clock.followers.delete(follow);
      serverClock?.set(0);
      return pool.give(server);
    });
    return server;
  }
}

function checkOptions(options: ServerOptions, ...ownKeys: string[]): void {
  checkKeys('options', options, [...ownKeys, 'migrate', 'name']);
  const { migrate, name } = options;
  if (migrate !== undefined && typeof migrate !== 'function')
    throw invalid('options.migrate', 'a function of a URL', migrate);
  if (name !== undefined && typeof name !== 'string') throw invalid('options.name', 'text', name);
}

/** A scenario makes its hook anew in each run, so a hook goes by its source. */
function keyOf(kind: string, { migrate, name }: ServerOptions, schema?: string): string {
  return JSON.stringify([kind, name, schema, migrate && Function.prototype.toString.call(migrate)]);
}

function asText(reply: Reply): unknown {
  return Array.isArray(reply) ? reply.map(asText) : Buffer.isBuffer(reply) ? reply.toString() : reply;
}
