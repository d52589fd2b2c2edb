import { basename, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isLoopback } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import { LOADER_FLAG } from '../../explore/workers/pool.js';
import { serverCertificate } from '../../intercept/net/tls/authority.js';
import { readSchema } from '../../servers/postgres/schema.js';
import { findEntry } from '../../sim/loader/entry.js';
import { badValue, type CommandLine } from '../command-line.js';
import { readFileOf } from '../read-file.js';
import { UsageError } from '../usage-error.js';
import { type AppSetup, PLACEHOLDER } from './app-scenario.js';
import type { CannedAnswer } from './canned-answers.js';
import { readInputFile } from './input-file.js';

const MOST_INSTANCES = 20;
const EXAMPLE = 'kafka-double explore --input orders=orders.jsonl -- node main.js';
/** With these Node runs something other than the file, or does not end. */
const UNUSABLE_FLAG = /^(-[eipc]|--(eval|print|check|interactive|watch|inspect|test|run)\b.*)$/;
const HTTP_FLAG = /^(?:https?:\/\/)?([\w.-]+)(?::(\d{1,5}))?(\/[^=?]*)?(?:=(?:([2-5]\d\d)(?::(.+))?|(.+)))?$/;

/** The app that the command line describes, and the flags that Node is to have for it. */
export function readApp(line: CommandLine): { app: AppSetup; execArgv: string[] } {
  const { file, args, execArgv } = readCommand(line);
  const env = line.pairs('env', 'PAY_URL=http://pay.example.com');
  const used = [...[...Object.values(env), ...args].join(' ').matchAll(PLACEHOLDER)].map(([, name]) => name);
  const wants = (server: 'postgres' | 'redis' | 'registry') => line.has(server) || used.includes(server);
  const schemaFile = line.text('schema');
  const answers = line.all('http').map(readAnswer);
  const app: AppSetup = {
    ...{ file, args, env, answers, hasRedis: wants('redis'), hasRegistry: wants('registry') },
    name: basename(file, extname(file)),
    instances: line.integer('instances', 1, MOST_INSTANCES) ?? 1,
    inputs: line.all('input').map(readInput),
    postgres: schemaFile === undefined ? (wants('postgres') ? {} : undefined) : { schema: schemaIn(schemaFile) },
    certificate: answers.length > 0 ? serverCertificate(answers.map(({ host }) => host)) : undefined,
  };
  return { app, execArgv };
}

function readCommand({ words, rest }: CommandLine) {
  const [program, ...others] = rest;
  if (words.length > 1 || program === undefined)
    throw new UsageError(`Give the app's command after --, as in: ${EXAMPLE}`);
  if (!/^node(js|\.exe)?$/i.test(basename(program))) {
    throw new UsageError(
      `The command must be node and the app's entry file, not "${program}". For a script of npm's, give what that runs. ` +
        'Explore any other program from a test, with kafka.spawn().',
    );
  }
  const at = others.findIndex((word, index) => !word.startsWith('-') && !LOADER_FLAG.test(others[index - 1] ?? ''));
  const execArgv = others.slice(0, at < 0 ? undefined : at);
  const unusable = execArgv.find((flag) => UNUSABLE_FLAG.test(flag));
  if (unusable) throw new UsageError(`Leave out Node's flag ${unusable}, and give the app's entry file.`);
  if (at < 0) throw new UsageError(`Give the app's entry file, as in: ${EXAMPLE}`);
  try {
    return { file: findEntry(String(others[at]), process.cwd()).path, args: others.slice(at + 1), execArgv };
  } catch (error) {
    throw error instanceof InvalidOptionError
      ? new UsageError(`There is no file ${others[at]} in ${process.cwd()}.`)
      : error;
  }
}

function readInput(text: string): AppSetup['inputs'][number] {
  const [, topic, path] = /^([\w.-]+)=(.+)$/s.exec(text) ?? [];
  if (topic === undefined || path === undefined) throw badValue('input', 'a pair such as orders=orders.jsonl', text);
  return { topic, records: readInputFile(path) };
}

function readAnswer(text: string): CannedAnswer {
  const [, host, port, path = '', status = 200, fileAfterStatus, file = fileAfterStatus] = HTTP_FLAG.exec(text) ?? [];
  if (host === undefined) throw badValue('http', 'a host, or such as pay.example.com/charges=201:charge.json', text);
  // The servers that the cluster provides are there too.
  if (isLoopback(host) && !port) throw badValue('http', `a port after ${host}`, text);
  const isJson = file === undefined || extname(file) === '.json';
  const bytes = file === undefined ? Buffer.from('{}') : readFileOf('http', file);
  return {
    ...{ host: host.toLowerCase(), port: port ? Number(port) : undefined, path: path.replace(/\/$/, '') },
    status: Number(status),
    type: isJson ? 'application/json' : file.endsWith('.xml') ? 'application/xml' : 'text/plain',
    body: isJson ? Buffer.from(new TextDecoder().decode(bytes)) : bytes,
  };
}

function schemaIn(path: string): string {
  try {
    // With a line's end, it cannot be taken for a file's name again.
    return `${readSchema(pathToFileURL(path))}\n`;
  } catch (error) {
    throw error instanceof InvalidOptionError ? new UsageError(`--schema: ${error.problem}`) : error;
  }
}
