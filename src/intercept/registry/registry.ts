import { LOOPBACK } from '../../base/address.js';
import { type SchemaCodec, type SchemaCodecOptions, schemaCodec } from '../../registry/codec.js';
import { readSubmission } from '../../registry/rest/call.js';
import { Store } from '../../registry/store/store.js';
import { registryAdapter } from './adapter.js';
import type { RegistryHost } from './host.js';
import { registryFault } from './rules.js';
import { listen } from './transport/http-server.js';
import { mountOnNock } from './transport/nock-mount.js';
import type { SchemaRegistry, SchemaRegistryOptions } from './types.js';

export interface OpenRegistry {
  /** It trusts its arguments. */
  readonly registry: SchemaRegistry;
  close(): void;
}

export async function openRegistry(host: RegistryHost, options: SchemaRegistryOptions): Promise<OpenRegistry> {
  const store = new Store();
  const serve = registryAdapter(host, store);
  const server = await listen(options.host ?? LOOPBACK, options.port ?? 0, serve);
  let unmount: (() => void) | undefined;
  try {
    if (options.url !== undefined) unmount = mountOnNock(new URL(options.url), host, serve);
  } catch (error) {
    server.close();
    throw error;
  }
  host.offer(server.port, server.inMemory);

  const registry: SchemaRegistry = {
    url: options.url ?? server.url,
    directUrl: server.url,
    async register(subject, schema, { type, references } = {}) {
      const text = typeof schema === 'string' ? schema : JSON.stringify(schema);
      const { id, version } = store.register(subject, readSubmission({ schema: text, schemaType: type, references }));
      return { id, version };
    },
    setCompatibility: async (compatibilityLevel, subject) => store.settings.update(subject, { compatibilityLevel }),
    subjects: async () => store.catalog.subjects(),
    codec: <Decoded>(subject?: string, codecOptions: SchemaCodecOptions = {}) =>
      schemaCodec(store.catalog, subject, codecOptions) as SchemaCodec<Decoded>,
    onRequest: (operation, match) => registryFault(host.rules, store, 'onRequest', operation, match),
    onResponse: (operation, match) => registryFault(host.rules, store, 'onResponse', operation, match),
  };
  return {
    registry,
    close() {
      unmount?.();
      server.close();
    },
  };
}
