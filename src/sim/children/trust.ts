import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { KafkaDoubleError } from '../../base/errors.js';
import { scratchPath } from '../processes/janitor.js';

/** Debian and Alpine, Fedora, SUSE, and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const JAVA_STORE_PASSWORD = 'changeit';

interface Program {
  readonly command: string;
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string | undefined;
}

/** The variables with which a child trusts `certificate` besides all that it would have trusted. */
export async function trustVariables(certificate: string, program: Program): Promise<Record<string, string>> {
  const { env, cwd = '' } = program;
  const added = fileWith(certificate);
  const extended = (path: string | undefined) =>
    path && existsSync(resolve(cwd, path))
      ? fileWith(`${readFileSync(resolve(cwd, path), 'latin1')}\n${certificate}`)
      : added;
  const javaStore = await javaTrustStore(added, program);
  return {
    NODE_EXTRA_CA_CERTS: extended(env.NODE_EXTRA_CA_CERTS),
    SSL_CERT_FILE: extended(env.SSL_CERT_FILE ?? SYSTEM_BUNDLES.find(existsSync)),
    // For preload/trust.c.
    KAFKA_DOUBLE_TRUST: added,
    // Of two stores Java takes the later, so the program's own choice stands.
    ...(javaStore && {
      JAVA_TOOL_OPTIONS: `"-Djavax.net.ssl.trustStore=${javaStore}" ${env.JAVA_TOOL_OPTIONS ?? ''}`.trim(),
    }),
  };
}

const files = new Map<string, string>();

function fileWith(content: string): string {
  let path = files.get(content);
  if (path === undefined) {
    path = `${scratchPath()}.pem`;
    writeFileSync(path, content, 'latin1');
    files.set(content, path);
  }
  return path;
}

const javaStores = new Map<string, Promise<string>>();

/** For `java` itself: a copy of its own store, to which its own keytool has added the certificate in `added`. */
function javaTrustStore(added: string, program: Program): Promise<string> | undefined {
  const home = javaHomeOf(program);
  if (home === undefined) return undefined;
  const original = ['jssecacerts', 'cacerts'].map((name) => join(home, 'lib', 'security', name)).find(existsSync);
  if (original === undefined) return undefined;
  const id = `${home} ${added}`;
  if (!javaStores.has(id)) javaStores.set(id, extendStore(join(home, 'bin', 'keytool'), original, added));
  return javaStores.get(id);
}

async function extendStore(keytool: string, original: string, added: string): Promise<string> {
  const store = `${scratchPath()}.jks`;
  writeFileSync(store, readFileSync(original));
  const args = ['-importcert', '-noprompt', '-alias', 'kafka-double', '-file', added, '-keystore', store];
  await promisify(execFile)(keytool, [...args, '-storepass', JAVA_STORE_PASSWORD]).catch((cause) => {
    const advice = 'Set security.tls.trusted to false, and give it clientSettings().java.';
    throw new KafkaDoubleError(`${keytool} could not have Java trust the cluster's certificate. ${advice}`, { cause });
  });
  return store;
}

function javaHomeOf({ command, env, cwd = '' }: Program): string | undefined {
  const name = basename(command);
  if (!/^java(\.exe)?$/i.test(name)) return undefined;
  const directories = name === command ? (env.PATH ?? env.Path ?? '').split(delimiter) : [dirname(command)];
  const file = process.platform === 'win32' ? 'java.exe' : name;
  const path = directories.map((directory) => resolve(cwd, directory, file)).find(existsSync);
  return path && dirname(dirname(realpathSync(path)));
}
