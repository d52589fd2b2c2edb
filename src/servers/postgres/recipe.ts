import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from '../../base/address.js';
import type { Recipe } from '../recipe.js';
import { Client, USER } from './client.js';

/** Debian, Red Hat and Homebrew keep each version's programs off the PATH. */
const HOMES = {
  '/usr/lib/postgresql': /^\d/,
  '/usr': /^pgsql-/,
  '/opt/homebrew/opt': /^postgresql/,
  '/usr/local/opt': /^postgresql/,
};
const SETTINGS = Object.entries({
  fsync: 'off',
  synchronous_commit: 'off',
  full_page_writes: 'off',
  // It would change plans, and the order of rows, at moments of its own.
  autovacuum: 'off',
  jit: 'off',
  deadlock_timeout: '100ms',
  max_connections: 300,
  timezone: 'UTC',
}).flatMap(([name, value]) => ['-c', `${name}=${value}`]);

export const POSTGRES: Recipe<Client> = {
  name: 'PostgreSQL',
  programs: ['postgres'],
  packages: { debian: 'postgresql', homebrew: 'postgresql' },
  refusesRoot: true,
  standsStill: false,
  // On SIGKILL it would leave its shared memory behind.
  stopSignal: 'SIGQUIT',
  places: () =>
    Object.entries(HOMES).flatMap(([home, pattern]) =>
      (existsSync(home) ? readdirSync(home) : [])
        .filter((name) => pattern.test(name))
        .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
        .map((name) => join(home, name, 'bin')),
    ),
  async prepare(directory, { port, password }, run) {
    const [data, passwordFile] = [join(directory, 'data'), join(directory, 'password')];
    writeFileSync(passwordFile, password, { mode: 0o644 });
    // SCRAM would cost each connection several milliseconds, on loopback.
    const login = ['--username', USER, '--auth', 'md5', '--pwfile', passwordFile];
    await run('initdb', ['--pgdata', data, ...login, '--no-sync', '--no-locale', '--encoding', 'UTF8']);
    return ['-D', data, '-h', LOOPBACK, '-p', String(port), '-k', '', ...SETTINGS];
  },
  container: (password) => ({
    image: 'postgres:17-alpine',
    port: 5432,
    command: ['postgres', ...SETTINGS],
    env: {
      POSTGRES_USER: USER,
      POSTGRES_PASSWORD: password,
      POSTGRES_HOST_AUTH_METHOD: 'md5',
      POSTGRES_INITDB_ARGS: '--auth-host=md5',
    },
  }),
  connect: (access) => Client.connect(access, 'postgres'),
  timeOf: async (client) => Number((await client.query<{ now: Date }>('SELECT now()'))[0]?.now),
};
