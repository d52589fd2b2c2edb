import { dirname, resolve } from 'node:path';
import { readFileOf, readTextOf } from '../../read-file.js';
import { UsageError } from '../../usage-error.js';

/** An option of a JAAS login module, in either kind of quotes or in none. */
const JAAS_OPTION = /([\w.-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^\s;"']+))/g;
/** Keys that Java's client does not have. */
const LIBRDKAFKA_KEY = /^\s*(sasl\.(username|password|mechanisms)|ssl\.(ca|certificate|key)\.location)\s*=/m;

/** A client's settings, by Java's keys or librdkafka's. No message shows a value, since some are secrets. */
export class ClientProperties {
  private constructor(
    private readonly path: string,
    private readonly values: ReadonlyMap<string, string>,
  ) {}

  static async read(path: string | undefined): Promise<ClientProperties> {
    if (path === undefined) return new ClientProperties('', new Map());
    const text = readTextOf('command-config', path);
    const entries = LIBRDKAFKA_KEY.test(text) ? parseLibrdkafka(text) : await parseJava(path, text);
    if (entries.some(([key]) => /^(bootstrap|security|sasl|ssl)\./.test(key))) {
      return new ClientProperties(path, new Map(entries));
    }
    throw new UsageError(`${path} has none of a Kafka client's settings, such as security.protocol=SASL_SSL.`);
  }

  /** The value of the first of these keys that is set. */
  get(...keys: string[]): string | undefined {
    return keys.map((key) => this.values.get(key)).find((value) => value !== undefined);
  }

  /** The content of the file that a key names. A relative path starts at the properties. */
  file(key: string): Buffer | undefined {
    const name = this.get(key);
    return name ? readFileOf('command-config', resolve(dirname(this.path), name)) : undefined;
  }

  jaasOption(name: string): string | undefined {
    const option = [...(this.get('sasl.jaas.config') ?? '').matchAll(JAAS_OPTION)].find(([, key]) => key === name);
    return (option?.[2] ?? option?.[3] ?? option?.[4])?.replace(/\\(.)/g, '$1');
  }

  error(problem: string): UsageError {
    return new UsageError(`${this.path}: ${problem}`);
  }
}

/** Its files have no escapes, so a backslash in a password or a path is one. */
function parseLibrdkafka(text: string): [string, string][] {
  return [...text.matchAll(/^[ \t]*([\w.]+)[ \t]*=(.*)$/gm)].map(([, key = '', value = '']) => [key, value.trim()]);
}

async function parseJava(path: string, text: string): Promise<[string, string][]> {
  const { Properties } = await import('properties-file/parser');
  try {
    return new Properties(text).getProperties().map(({ key, value }) => [key, value.trim()]);
  } catch {
    throw new UsageError(`${path}: \\u must be followed by four hex digits. For a backslash, write two.`);
  }
}
