import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatAddress } from '../../base/address.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import { type Conclusion, runExploration } from '../../explore/exploration.js';
import type { ExploreOptions, FaultKind } from '../../explore/types.js';
import { authorityCertificate } from '../../intercept/net/tls/authority.js';
import { OWN_DIRECTORY } from '../../sim/node/call-sites.js';
import { MOST_BROKERS, readTopics } from '../cluster-options.js';
import type { CommandLine } from '../command-line.js';
import type { Terminal } from '../terminal.js';
import { UsageError } from '../usage-error.js';
import type { AppSetup } from './app-scenario.js';
import { flagOf } from './flag-names.js';
import { Outputs } from './outputs.js';
import { readApp } from './read-app.js';

/** A proxy on loopback would carry the app's calls off the machine. */
const PROXY_VARIABLE = /^(https?|all|grpc|npm_config(_https?)?)_proxy$/i;
/** Where Node, OpenSSL and Go, Python's requests, and curl find the authorities that they trust. */
const TRUST_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** Gives the exit code. */
export async function exploreCommand(line: CommandLine, terminal: Terminal): Promise<number> {
  const outputs = new Outputs(line, terminal);
  try {
    const { app, execArgv } = readApp(line);
    const options = { ...readOptions(line, app), signal: terminal.stopSignal };
    return outputs.tell(await exploreApp(app, execArgv, options));
  } catch (error) {
    const told = terminal.stopSignal.aborted ? new KafkaDoubleError('Interrupted.') : inTermsOfFlags(error);
    outputs.tellMistake(told);
    throw told;
  }
}

function readOptions(line: CommandLine, { inputs, addresses }: AppSetup): ExploreOptions {
  const filter = (flag: 'only' | 'skip') => (line.has(flag) ? { operation: line.all(flag) } : undefined);
  const kinds = line.text('faults')?.split(',');
  return {
    topics: { ...Object.fromEntries(inputs.map(({ topic }) => [topic, {}])), ...readTopics(line) },
    addresses: addresses.filter(({ server }) => server === 'kafka').map(formatAddress),
    brokers: line.integer('brokers', 1, MOST_BROKERS),
    config: line.pairs('config', 'num.partitions=3'),
    seed: line.integer('seed', 0),
    expect: line.choice('expect', ['exactly-once', 'at-least-once']) ?? 'exactly-once',
    ignore: line.all('ignore'),
    faults: kinds?.map((kind) => kind.trim() as FaultKind),
    only: filter('only'),
    skip: filter('skip'),
    accept: line.all('accept'),
    depth: line.integer('depth', 1),
    maxRuns: line.integer('max-runs', 3),
    all: !line.has('first'),
    replay: line.text('replay'),
    shard: line.text('shard'),
    workers: line.integer('workers', 1),
  };
}

async function exploreApp(app: AppSetup, execArgv: string[], options: ExploreOptions): Promise<Conclusion> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !PROXY_VARIABLE.test(name)));
  const directory = mkdtempSync(join(tmpdir(), 'kafka-double-'));
  if (app.certificate) {
    const authority = join(directory, 'ca.pem');
    writeFileSync(authority, authorityCertificate());
    for (const name of TRUST_VARIABLES) env[name] = authority;
  }
  const path = join(OWN_DIRECTORY, 'src', 'cli', 'explore', 'app-scenario.js');
  const setup = { path, data: app, execArgv, env, learnsPrerequisites: true };
  const id = createHash('sha256').update(app.name).digest('hex').slice(0, 6);
  return runExploration(setup, id, options).finally(() => rmSync(directory, { recursive: true }));
}

function inTermsOfFlags(error: unknown): unknown {
  if (!(error instanceof InvalidOptionError)) return error;
  const [name = '', ...path] = error.option.split('.');
  return new UsageError([flagOf(name), ...path, error.problem].join(': '));
}
