import { existsSync } from 'node:fs';
import { readTextOf } from '../read-file.js';
import type { Deployment } from './deployment.js';
import type { Environment } from './environment.js';

const QUOTED = String.raw`"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'`;
const COMMENT_OR_QUOTED = new RegExp(String.raw`(${QUOTED})|//.*|/\*[^]*?\*/`, 'g');
const SECTION = new RegExp(String.raw`(?<![\w.-])([\w.-]+)\s*\{((?:${QUOTED}|[^"'}])*)\}`, 'g');
const OPTION = new RegExp(String.raw`(${QUOTED}|(?<![^\s;])[^\s="']+)\s*=\s*(${QUOTED}|[^\s;]+)`, 'g');
const LOGIN_CONFIG = /-Djava\.security\.auth\.login\.config==?["']?([^\s"']+)/;

const withoutComments = (text: string) => text.replace(COMMENT_OR_QUOTED, (_, quoted = ' ') => quoted);
const unquote = (text: string) => (/^["']/.test(text) ? text.slice(1, -1).replace(/\\(.)/g, '$1') : text);

/** The names and passwords in the `user_NAME` options of some JAAS entries. */
export function plainUsersIn(entries: string): [string, string][] {
  return [...withoutComments(entries).matchAll(OPTION)].flatMap(([, option = '', value = '']) => {
    const [, name] = /^user_(.+)/.exec(unquote(option)) ?? [];
    return name === undefined ? [] : [[name, unquote(value)] as [string, string]];
  });
}

/** The sections, by name, of the JAAS file that KAFKA_OPTS names. */
export function readJaasFile(env: Environment, deployment: Deployment): Map<string, string> {
  const [, path] = LOGIN_CONFIG.exec(env.KAFKA_OPTS ?? '') ?? [];
  if (path === undefined) return new Map();
  if (!existsSync(path)) {
    deployment.ignore('KAFKA_OPTS', `there is no ${path}`);
    return new Map();
  }
  const sections = withoutComments(readTextOf('KAFKA_OPTS', path)).matchAll(SECTION);
  return new Map(Array.from(sections, ([, name = '', entries = '']) => [name, entries]));
}
