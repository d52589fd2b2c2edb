import { type Address, parseAddress } from '../base/address.js';
import { InvalidOptionError } from '../base/errors.js';
import type { Layout } from '../intercept/net/layout.js';
import type { Blueprint } from '../kafka/cluster/blueprint.js';
import { checkBrokerSettings } from '../kafka/cluster/config/check-settings.js';
import type { Acl } from '../kafka/cluster/security/acl/acl.js';
import type { RunOptions, SpawnOptions } from '../sim/processes/types.js';
import type { FakeClock } from '../sim/time/time-source.js';
import { checkAuthorizerSettings, readAcls, withStandardAuthorizer } from './acl-option.js';
import { readBrokerIds } from './broker-ids.js';
import { checkKeys, invalid, isObject, readConfig } from './handles/arguments.js';
import type { TopicOptions } from './handles/types.js';
import type { KafkaOptions } from './kafka.js';
import { readSecurity } from './security/read-security.js';
import { readVersion } from './version.js';

export const OPTION_KEYS = [
  'brokers',
  'topics',
  'config',
  'racks',
  'version',
  'features',
  'security',
  'host',
  'advertise',
  'port',
  'addresses',
  'seed',
  'now',
  'clock',
  'historyLimit',
  'target',
] satisfies (keyof KafkaOptions)[];

const NAMED_TARGETS = ['double', 'real', 'container', 'jvm'] as const;
const LAST_TIME = 8.64e15;

/** `KafkaOptions`, checked and with their defaults. */
export interface Settings {
  readonly target: (typeof NAMED_TARGETS)[number] | readonly Address[];
  readonly blueprint: Blueprint;
  /** Absent where any number of brokers will do. */
  readonly brokerCount: number | undefined;
  /** Absent where any ids will do. */
  readonly chosenIds: readonly number[] | undefined;
  readonly topics: Readonly<Record<string, TopicOptions>>;
  readonly layout: Layout;
  readonly acls: readonly Acl[];
  readonly addresses: readonly Address[];
  readonly seed: number;
  readonly now: number | undefined;
  readonly clock: 'manual' | 'real' | FakeClock;
  readonly historyLimit: number;
}

export function readSettings(options: KafkaOptions): Settings {
  checkKeys('options', options, OPTION_KEYS);
  const { brokers = 1, topics = {}, seed = 0 } = options;
  const brokerIds = readBrokerIds(brokers);
  if (!Number.isSafeInteger(seed)) throw invalid('seed', 'a whole number', seed);
  if (!isObject(topics)) throw invalid('topics', 'an object such as { orders: { partitions: 3 } }', topics);
  const target = readTarget(options.target);
  const givenConfig = readConfig(options.config);
  const addresses = readAddresses(options.addresses);
  const { security, layout } = readSecurity(options, { brokers: brokerIds.length, addresses, config: givenConfig });
  const authorization = readAcls(options.security ?? {}, security, givenConfig);
  const merged = { ...givenConfig, ...authorization.config };
  // A cluster at an address may really have another.
  const config = typeof target === 'string' ? withStandardAuthorizer(merged) : merged;
  checkAuthorizerSettings(config, { mustAct: target === 'double' });
  checkBrokerSettings(config, { mustAct: target === 'double' });
  return {
    target,
    blueprint: {
      brokerIds,
      config,
      security,
      racks: readRacks(options.racks, brokerIds),
      ...readVersion(options, target),
    },
    brokerCount: options.brokers === undefined ? undefined : brokerIds.length,
    chosenIds: Array.isArray(brokers) ? brokerIds : undefined,
    topics,
    layout,
    acls: authorization.acls,
    addresses,
    seed,
    now: readNow(options.now),
    clock: readClock(options),
    historyLimit: readHistoryLimit(options.historyLimit),
  };
}

function readTarget(given: unknown): Settings['target'] {
  const target = given ?? (process.env.KAFKA_DOUBLE_TARGET?.trim() || 'double');
  const named = NAMED_TARGETS.find((name) => name === target);
  if (named) return named;
  const addresses = typeof target === 'string' ? target.split(',').map(parseAddress) : [undefined];
  if (addresses.every((address) => address !== undefined)) return addresses;
  const option = given === undefined ? 'KAFKA_DOUBLE_TARGET' : 'target';
  throw invalid(option, "'double', 'real', 'container', 'jvm' or an address such as 'localhost:9092'", target);
}

function readRacks(racks: unknown, brokerIds: readonly number[]): Map<number, string> {
  const brokers = brokerIds.length;
  if (racks === undefined) return new Map();
  if (!Array.isArray(racks) || racks.length !== brokers || !racks.every((rack) => typeof rack === 'string' && rack)) {
    throw invalid('racks', `a list of ${brokers} names, one for each broker`, racks);
  }
  return new Map(brokerIds.map((id, index) => [id, racks[index]]));
}

function readAddresses(given: unknown = []): Address[] {
  const addresses = Array.isArray(given) ? given.map((text) => parseAddress(String(text))) : [undefined];
  if (addresses.every((address) => address !== undefined)) return addresses;
  throw invalid('addresses', "a list of host:port pairs, such as ['kafka.internal:29092']", given);
}

function readNow(now: unknown): number | undefined {
  if (now === undefined) return undefined;
  // A date may come from another realm, or from fake timers.
  const time = isObject(now) && typeof now.getTime === 'function' ? now.getTime() : now;
  if (Number.isInteger(time) && Number(time) >= 0 && Number(time) <= LAST_TIME) return Number(time);
  throw invalid('now', 'a Date, or whole milliseconds since 1970', now);
}

function readClock({ clock = 'manual', now }: KafkaOptions): Settings['clock'] {
  if (clock === 'manual' || clock === 'real') return clock;
  if (!isObject(clock) || typeof clock.now !== 'number' || typeof clock.tick !== 'function') {
    throw invalid('clock', "'manual', 'real', or what sinon.useFakeTimers() returns", clock);
  }
  if (now === undefined) return clock;
  throw new InvalidOptionError('now', 'a fake clock has its own time. Give it to sinon.useFakeTimers({ now }) instead');
}

function readHistoryLimit(limit = Number.POSITIVE_INFINITY): number {
  if (limit === Number.POSITIVE_INFINITY || (Number.isSafeInteger(limit) && limit >= 1)) return limit;
  throw invalid('historyLimit', 'a whole number of events from 1 up, or Infinity', limit);
}

function checkProcessOptions(options: SpawnOptions, args: unknown, ...ownKeys: string[]): void {
  checkKeys('options', options, ['name', 'env', 'client', 'cwd', ...ownKeys]);
  const { name, env = {}, cwd = '' } = options;
  if (name !== undefined && (typeof name !== 'string' || name === '')) throw invalid('name', 'some text', name);
  if (!isObject(env) || !Object.values(env).every((value) => typeof value === 'string')) {
    throw invalid('env', "an object of strings, such as { PORT: '3000' }", env);
  }
  if (!Array.isArray(args) || !args.every((arg) => typeof arg === 'string'))
    throw invalid('args', 'a list of strings', args);
  if (typeof cwd !== 'string') throw invalid('cwd', 'a directory', cwd);
}

export function checkApp(app: unknown, options: RunOptions): void {
  const isFile = (typeof app === 'string' && app !== '') || (isObject(app) && app.protocol === 'file:');
  if (typeof app !== 'function' && !isFile)
    throw invalid('app', 'an entry file, or a function that starts the app', app);
  checkProcessOptions(options, options?.args ?? [], 'args');
}

export function checkCommand(command: unknown, args: unknown, options: SpawnOptions): void {
  if (typeof command !== 'string' || command === '') throw invalid('command', "a program, such as 'python3'", command);
  checkProcessOptions(options, args);
}
