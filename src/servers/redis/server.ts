import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from '../../base/address.js';
import { type Launched, launch } from '../launch.js';
import { Pool, type Pooled } from '../pool.js';
import type { Recipe } from '../recipe.js';
import type { ServerOptions } from '../types.js';
import { Client } from './client.js';

export const REDIS: Recipe<Client> = {
  name: 'Redis',
  programs: ['redis-server', 'valkey-server'],
  packages: { debian: 'redis-server', homebrew: 'redis' },
  standsStill: true,
  stopSignal: 'SIGKILL',
  places: () => [],
  async prepare(directory, { port, password }) {
    // In a file, since any user can read a program's arguments.
    const file = join(directory, 'redis.conf');
    writeFileSync(file, `bind ${LOOPBACK}\nport ${port}\nrequirepass ${password}\nsave ""\n`, { mode: 0o644 });
    return [file];
  },
  container: (password) => ({
    image: 'redis:7-alpine',
    port: 6379,
    command: ['redis-server', '--requirepass', password, '--save', ''],
    env: {},
  }),
  connect: Client.connect,
  timeOf: async (client) => Number(String(((await client.call('TIME')) as Buffer[])[0])) * 1000,
};

/** The commands that put back what a set-up has stored. */
type Snapshot = (Buffer | string | number)[][];

/** A Redis that remembers each set-up that has been asked of it. */
export class RedisServer implements Pooled {
  readonly url: string;
  private readonly snapshots = new Map<string, Snapshot>();
  private readonly settings = new Map<string, Map<string, string>>();
  private firstSettings: Map<string, string> | undefined;

  constructor(readonly launched: Launched<Client>) {
    this.url = `redis://:${launched.password}@${LOOPBACK}:${launched.port}`;
  }

  get isUsable(): boolean {
    return this.launched.isRunning() && this.launched.client.isOpen;
  }

  /** Leaves it as it was just after the set-up that `key` stands for. */
  async open(key: string, migrate: ServerOptions['migrate']): Promise<void> {
    const { client } = this.launched;
    const known = this.snapshots.get(key);
    // Scripts cannot be listed, so those of a set-up must stay.
    const commands = [['FLUSHALL'], ...(migrate ? [] : [['SCRIPT', 'FLUSH']]), ...(known ?? [])];
    this.firstSettings ??= await this.readSettings();
    await this.restoreSettings(this.settings.get(key) ?? this.firstSettings);
    // Redis has had functions since version 7.
    await client.call('FUNCTION', 'FLUSH').catch(() => {});
    await Promise.all(commands.map((words) => client.call(...words)));
    if (known || !migrate) return;
    await migrate(this.url);
    this.settings.set(key, await this.readSettings());
    this.snapshots.set(key, await this.takeSnapshot());
  }

  async rest(): Promise<void> {}

  async stop(): Promise<void> {
    this.launched.client.close();
    await this.launched.stop();
  }

  private async readSettings(): Promise<Map<string, string>> {
    const words = ((await this.launched.client.call('CONFIG', 'GET', '*')) as Buffer[]).map(String);
    return new Map(words.flatMap((name, index) => (index % 2 === 0 ? [[name, String(words[index + 1])]] : [])));
  }

  private async restoreSettings(wanted: ReadonlyMap<string, string>): Promise<void> {
    for (const [name, value] of await this.readSettings())
      if (value !== wanted.get(name)) await this.launched.client.call('CONFIG', 'SET', name, wanted.get(name) ?? '');
  }

  private async takeSnapshot(): Promise<Snapshot> {
    const { client } = this.launched;
    const functions = await client.call('FUNCTION', 'DUMP').catch(() => undefined);
    const snapshot: Snapshot = Buffer.isBuffer(functions) ? [['FUNCTION', 'RESTORE', functions]] : [];
    for (const [, database = ''] of String(await client.call('INFO', 'keyspace')).matchAll(/^db(\d+):/gm)) {
      await client.call('SELECT', database);
      snapshot.push(['SELECT', database]);
      for (const key of (await client.call('KEYS', '*')) as Buffer[]) {
        const [leftMs, value] = await Promise.all([client.call('PTTL', key), client.call('DUMP', key)]);
        if (Buffer.isBuffer(value)) snapshot.push(['RESTORE', key, Math.max(0, Number(leftMs)), value]);
      }
    }
    return snapshot;
  }
}

export const redisServers = new Pool(async () => new RedisServer(await launch(REDIS)));
