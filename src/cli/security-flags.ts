import { dirname, resolve } from 'node:path';
import { isObject } from '../api/handles/arguments.js';
import type { SecurityOptions } from '../api/security/security-options.js';
import type { CommandLine } from './command-line.js';
import { readFileOf, readTextOf } from './read-file.js';
import { UsageError } from './usage-error.js';

/** `--security`, with `--user` and `--tls` on top. No error here shows what was given, since that holds passwords. */
export function readSecurityFlags(line: CommandLine): SecurityOptions {
  const path = line.text('security');
  const security = path === undefined ? {} : readSecurityFile(path);
  if (line.has('tls')) security.tls ||= true;
  if (line.has('user')) security.users = { ...security.users, ...Object.fromEntries(line.all('user').map(readUser)) };
  return security;
}

function readUser(text: string): [string, string] {
  const [, name, password] = /^([^:]+):(.+)$/s.exec(text) ?? [];
  if (name && password) return [name, password];
  throw new UsageError('--user: expected a name, a colon and a password, such as alice:secret.');
}

/** `startKafka` checks its fields. Certificates and keys may be paths, since JSON holds PEM badly. */
function readSecurityFile(path: string): SecurityOptions {
  const security = parseJson(readTextOf('security', path));
  if (!isObject(security))
    throw new UsageError(`--security: ${path} must hold a JSON object, such as { "tls": true }.`);
  const { tls } = security;
  for (const field of ['cert', 'key', 'ca']) {
    const given = isObject(tls) && tls[field];
    if (typeof given !== 'string' || given.includes('-----BEGIN')) continue;
    Object.assign(tls as object, { [field]: readFileOf('security', resolve(dirname(path), given)) });
  }
  return security;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const place = position === undefined ? '' : ` on line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new UsageError(`--security: the file is not valid JSON${place}.`);
  }
}
