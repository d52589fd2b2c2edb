import { extname } from 'node:path';
import { isLoopback } from '../../base/address.js';
import { serverCertificate } from '../../intercept/net/tls/authority.js';
import { badValue, type CommandLine } from '../command-line.js';
import { readFileOf } from '../read-file.js';
import { type AppSetup, PLACEHOLDER } from './app-scenario.js';
import type { CannedAnswer } from './canned-answers.js';
import { readInputFile } from './input-file.js';
import { readCommand } from './read-command.js';
import { readRedisData } from './redis-data.js';
import { readSchemaFile } from './schemas.js';
import { readAddress } from './server-routes.js';

const MOST_INSTANCES = 20;
const HTTP_FLAG = /^(?:https?:\/\/)?([\w.-]+)(?::(\d{1,5}))?(\/[^=?]*)?(?:=(?:([2-5]\d\d)(?::(.+))?|(.+)))?$/;

/** The app that the command line describes, and the flags that Node is to have for it. */
export function readApp(line: CommandLine): { app: AppSetup; execArgv: string[] } {
  const { command, name, args, execArgv } = readCommand(line);
  const env = line.pairs('env', 'PAY_URL=http://pay.example.com');
  const used = [...[...Object.values(env), ...args].join(' ').matchAll(PLACEHOLDER)].map(([, name]) => name);
  const addresses = line.all('address').map(readAddress);
  const wants = (server: 'postgres' | 'redis' | 'registry') =>
    line.has(server) || used.includes(server) || addresses.some((one) => one.server === server);
  const answers = line.all('http').map(readAnswer);
  const app: AppSetup = {
    ...{ command, name, args, env, answers, addresses, hasRegistry: wants('registry') },
    instances: line.integer('instances', 1, MOST_INSTANCES) ?? 1,
    inputs: line.all('input').map(readInput),
    postgres: wants('postgres') || line.has('schema') ? { schemas: line.all('schema').map(readSchemaFile) } : undefined,
    redis:
      wants('redis') || line.has('redis-data') ? { lines: line.all('redis-data').flatMap(readRedisData) } : undefined,
    certificate: answers.length > 0 ? serverCertificate(answers.map(({ host }) => host)) : undefined,
  };
  return { app, execArgv };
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
