import { expect } from 'vitest';
import { errorName } from './raw-client.js';
import { uniqueSuffix } from './service/service.js';

export const TOPIC = 2;
export const BROKER = 4;
export const LOGGERS = 8;
export const CLIENT_METRICS = 16;
export const GROUP = 32;
export const Source = { topic: 1, broker: 2, cluster: 3, static: 4, default: 5, logger: 6, clientMetrics: 7, group: 8 };
export const [SET, DELETE, APPEND, SUBTRACT] = [0, 1, 2, 3];

/** Gives the error by name, and the entries by key. */
export async function describeConfigs(connection, resourceType, resourceName, options = {}) {
  const { keys = null, includeSynonyms = true, version } = options;
  const resources = [{ resourceType, resourceName, configurationKeys: keys }];
  const [result] = (await connection.call('DescribeConfigs', { resources, includeSynonyms }, version)).results;
  const configs = Object.fromEntries(result.configs.map((entry) => [entry.name, entry]));
  return { error: errorName(result.errorCode), configs };
}

/** Each change is an operation, a key and a value. Gives the error by name. */
export async function alterConfigs(connection, resourceType, resourceName, changes, validateOnly = false) {
  const configs = changes.map(([configOperation, name, value = null]) => ({ configOperation, name, value }));
  const resources = [{ resourceType, resourceName, configs }];
  const [response] = (await connection.call('IncrementalAlterConfigs', { resources, validateOnly })).responses;
  return errorName(response.errorCode);
}

/** Waits until this broker shows the value and acts on it, and gives its entry. */
export async function shown(raw, connection, ...setting) {
  const entry = await described(raw, connection, ...setting);
  await metadataApplied(raw, [connection]);
  return entry;
}

/** Changes settings, and waits until this broker acts on them. */
export async function configure(raw, connection, resourceType, resourceName, settings) {
  const changes = Object.entries(settings).map(([key, value]) => [SET, key, String(value)]);
  expect(await alterConfigs(connection, resourceType, resourceName, changes)).toBe('NONE');
  for (const [, key, value] of changes) await described(raw, connection, resourceType, resourceName, key, value);
  await metadataApplied(raw, [connection]);
}

/**
 * Waits until these brokers act on all that they have told of. Kafka describes a change before its replicas, settings and
 * coordinators take it up, but has finished with it by the time that it describes a later one.
 */
export async function metadataApplied(raw, connections) {
  const [group, key, value] = [`barrier-${uniqueSuffix()}`, 'consumer.heartbeat.interval.ms', '7000'];
  // A service that has no settings for groups fails the specs of those, and no others.
  if ((await alterConfigs(connections[0], GROUP, group, [[SET, key, value]])) !== 'NONE') return;
  for (const connection of connections) await described(raw, connection, GROUP, group, key, value);
}

/** For what a share coordinator must know, which may be on any broker. */
export async function metadataAppliedEverywhere({ kafka, raw }) {
  const connections = [];
  for (let id = 1; id <= kafka.brokers.length; id++) connections.push(await raw.connect(id));
  await metadataApplied(raw, connections);
  for (const connection of connections) connection.close();
}

function described(raw, connection, resourceType, resourceName, key, value) {
  return raw.retry(async () => {
    const entry = (await describeConfigs(connection, resourceType, resourceName)).configs[key];
    return entry?.value === value && entry;
  });
}
