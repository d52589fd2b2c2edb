import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, repository } from '../loader/support.mjs';

const APP = `
  const database = new (require('pg').Client)('postgres://shop:secret@db.invalid/shop');
  const cache = new (require('ioredis'))('redis://cache.invalid');
  (async () => {
    await database.connect();
    await cache.set('seen:a', 'yes');
    await database.query("INSERT INTO invoices VALUES ('a') ON CONFLICT DO NOTHING");
    await Promise.all([cache.quit(), database.end()]);
  })();`;

test.runIf(process.platform === 'linux')(
  "a child's own addresses and logins lead to the command's servers",
  async () => {
    const cwd = project({ 'app.cjs': APP, 'schema.sql': 'CREATE TABLE invoices (id text UNIQUE)' }, ['pg', 'ioredis']);
    const flags = ['--schema', 'schema.sql', '--redis', '--faults', 'crash', '--only', 'SET', '--workers', '1'];
    const args = [
      join(repository, 'dist/src/cli/bin.js'),
      'explore',
      ...flags,
      '--',
      'env',
      process.execPath,
      'app.cjs',
    ];
    const env = { ...process.env, KAFKA_DOUBLE_TARGET: 'double' };
    const printed = await new Promise((resolve) => {
      execFile(process.execPath, args, { cwd, env }, (_error, stdout, stderr) => resolve(stdout + stderr));
    });
    expect(printed).toMatch(/^No finding.*Compared: table invoices \(1 effect\), Redis seen \(1 effect\)/s);
  },
);
