// Servers as users bring them: the cluster is not told of these, and cannot move their clocks.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { serverCertificate } from '../../../src/intercept/net/tls/authority.js';
import { launch } from '../../../src/servers/launch.js';
import { urlOf } from '../../../src/servers/postgres/client.js';
import { POSTGRES } from '../../../src/servers/postgres/recipe.js';
import { REDIS } from '../../../src/servers/redis/server.js';
import { Janitor } from '../../../src/sim/processes/janitor.js';
import { reservePort } from '../../../src/targets/real/ports.js';

export const certificate = () => serverCertificate(['localhost', '127.0.0.1']);

export async function startPostgres() {
  const withTls = {
    ...POSTGRES,
    async prepare(directory, access, run) {
      const args = await POSTGRES.prepare(directory, access, run);
      writeFileSync(join(directory, 'data/server.crt'), certificate().cert);
      writeFileSync(join(directory, 'data/server.key'), certificate().key, { mode: 0o600 });
      execFileSync('chown', ['--reference', directory, join(directory, 'data/server.key')]);
      return [...args, '-c', 'ssl=on', '-c', 'password_encryption=scram-sha-256'];
    },
  };
  const server = await launch(withTls);
  // As on most servers, the login then takes several steps.
  await server.client.query(`ALTER ROLE test PASSWORD '${server.password}'`);
  const query = (sql, values) => server.client.query(sql, values);
  return { ...server, url: urlOf(server, 'postgres'), query };
}

export async function startRedis() {
  const server = await launch(REDIS);
  const call = (...words) => server.client.call(...words);
  return { ...server, url: `redis://:${server.password}@127.0.0.1:${server.port}`, call };
}

export function startMariadb() {
  return startOwn('mariadbd', (directory, port) => {
    const common = ['--no-defaults', `--datadir=${join(directory, 'data')}`, `--user=${userInfo().username}`];
    execFileSync('mariadb-install-db', [...common, '--auth-root-authentication-method=normal'], { stdio: 'ignore' });
    for (const [name, text] of Object.entries(certificate())) writeFileSync(join(directory, name), text);
    const files = [`--socket=${join(directory, 's')}`, '--ssl-cert=../cert', '--ssl-key=../key'];
    return [...common, ...files, '--bind-address=127.0.0.1', `--port=${port}`, '--innodb-flush-log-at-trx-commit=0'];
  });
}

export function startMongodb() {
  return startOwn('mongod', (directory, port) => {
    mkdirSync(join(directory, 'data'));
    return ['--dbpath', join(directory, 'data'), '--bind_ip', '127.0.0.1', '--port', String(port), '--nounixsocket'];
  });
}

async function startOwn(program, prepare) {
  const { port, release } = await reservePort();
  const janitor = new Janitor(mkdtempSync(join(tmpdir(), 'kafka-double-')));
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn(program, prepare(janitor.directory, port), { env, stdio: 'ignore' });
  await once(child, 'spawn');
  janitor.watch(child.pid);
  const dial = async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
  };
  await vi.waitFor(dial, { timeout: 120_000 });
  return { port, stop: () => Promise.all([release(), janitor.dismiss()]) };
}
