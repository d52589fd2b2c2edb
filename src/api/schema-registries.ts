import type { RegistryHost } from '../intercept/registry/host.js';
import { openRegistry } from '../intercept/registry/registry.js';
import type { SchemaRegistry, SchemaRegistryOptions } from '../intercept/registry/types.js';
import { SCHEMA_TYPES } from '../registry/formats/parse.js';
import { LEVELS } from '../registry/store/compatibility.js';
import { outsideProcesses } from '../sim/node/current-process.js';
import { checkChoice, checkInteger, checkKeys, invalid } from './handles/arguments.js';
import type { Lifecycle } from './lifecycle.js';

/** `kafka.schemaRegistry`, and all that it has opened. The same options give the same registry. */
export function schemaRegistries(
  host: RegistryHost,
  lifecycle: Pick<Lifecycle, 'assertNotStopped' | 'addServer'>,
): {
  schemaRegistry(options?: SchemaRegistryOptions): Promise<SchemaRegistry>;
  registries(): Promise<SchemaRegistry[]>;
} {
  const opened = new Map<string, Promise<SchemaRegistry>>();

  async function open(options: SchemaRegistryOptions): Promise<SchemaRegistry> {
    const { registry, close } = await openRegistry(host, options);
    try {
      lifecycle.assertNotStopped();
    } catch (error) {
      close();
      throw error;
    }
    lifecycle.addServer(close);
    return checkingArguments(registry);
  }

  async function schemaRegistry(options: SchemaRegistryOptions = {}): Promise<SchemaRegistry> {
    checkOptions(options);
    lifecycle.assertNotStopped();
    const key = JSON.stringify([options.url, options.host, options.port || undefined]);
    const registry = opened.get(key) ?? outsideProcesses(() => open(options));
    opened.set(key, registry);
    registry.catch(() => opened.delete(key));
    return registry;
  }

  return { schemaRegistry, registries: () => Promise.all(opened.values()) };
}

function checkOptions(options: SchemaRegistryOptions): void {
  checkKeys('options', options, ['url', 'port', 'host']);
  const { url, port, host } = options;
  if (url !== undefined && !(typeof url === 'string' && /^https?:\/\/[^?#]+$/.test(url) && URL.canParse(url))) {
    throw invalid('options.url', "a URL such as 'http://schema-registry:8081'", url);
  }
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535)) {
    throw invalid('options.port', 'a port from 0 to 65535', port);
  }
  checkName('options.host', host, "an address such as '127.0.0.1'");
}

function checkName(option: string, name: unknown, expected = "a subject's name"): void {
  if (name !== undefined && (typeof name !== 'string' || name === '')) throw invalid(option, expected, name);
}

function checkingArguments(registry: SchemaRegistry): SchemaRegistry {
  return {
    ...registry,
    async register(subject, schema, options = {}) {
      checkName('subject', subject ?? null);
      checkKeys('options', options, ['type', 'references']);
      if (options.type !== undefined) checkChoice('options.type', options.type, SCHEMA_TYPES);
      if (options.type === undefined && typeof schema === 'string' && /^\s*(syntax|message)\b/m.test(schema)) {
        throw invalid('options.type', "'PROTOBUF' for this schema, since the default is Avro", options.type);
      }
      return registry.register(subject, schema, options);
    },
    async setCompatibility(level, subject) {
      checkChoice('level', level, LEVELS);
      checkName('subject', subject);
      return registry.setCompatibility(level, subject);
    },
    codec(subject, options = {}) {
      checkName('subject', subject);
      checkKeys('options', options, ['version', 'message']);
      if (options.version !== undefined) checkInteger('options.version', options.version, 1);
      checkName('options.message', options.message, 'the name of a Protobuf message');
      return registry.codec(subject, options);
    },
  };
}
