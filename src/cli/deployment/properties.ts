import { Properties } from 'properties-file/parser';
import { readTextOf } from '../read-file.js';
import { UsageError } from '../usage-error.js';
import type { Property } from './deployment.js';
import { isBrokerKey } from './keys.js';

const BAD_ESCAPE = /^(?!\s*[#!]).*?(?<!\\)(?:\\\\)*\\u(?![\da-fA-F]{4})/;

export function readServerProperties(path: string): Property[] {
  const text = readTextOf('config-file', path);
  if (text.includes('\0')) throw new UsageError(`${path} is not a text file in UTF-8.`);
  const properties = parseProperties(text, (line) => (line > 0 ? `${path}, line ${line}` : path));
  // JSON or YAML reads as properties too, all of them unknown.
  if (properties.length > 0 && !properties.some(({ key }) => isBrokerKey(key))) {
    const advice = /\bKAFKA_[A-Z]/.test(text) ? ' KAFKA_… variables are read from the environment.' : '';
    throw new UsageError(`${path} has no broker setting. Expected lines such as num.partitions=3.${advice}`);
  }
  return properties.map(({ key, value, line }) => ({ key, value, source: path, place: `line ${line}` }));
}

/** By Java's rules. Kafka trims values too. */
export function parseProperties(text: string, placeOf: (line: number) => string) {
  try {
    const properties = new Properties(text).getProperties();
    return properties.map(({ key, value, startingLineNumber: line }) => ({ key, value: value.trim(), line }));
  } catch (error) {
    if (!(error instanceof Error && error.message.includes('unicode'))) throw error;
    const place = placeOf(text.split(/\r\n?|\n/).findIndex((line) => BAD_ESCAPE.test(line)) + 1);
    throw new UsageError(`${place}: \\u must be followed by four hex digits. For a backslash, write two.`);
  }
}
