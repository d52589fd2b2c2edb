/// <reference types="node" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

import type { Duration } from '../base/duration.js';
import type { CallProtocol } from '../base/events/call-events.js';
import type { Event } from '../base/events/events.js';
import type { Step } from '../base/steps.js';
import type { CallFault, CallMatch } from '../intercept/calls/types.js';
import type { SchemaRegistry, SchemaRegistryOptions } from '../intercept/registry/types.js';
import type {
  ApiSelector,
  Fault,
  Interruption,
  Match,
  PointMatch,
  SeenPoint,
  StepMatch,
  StepName,
} from '../intercept/rules/types.js';
import type { KafkaVersion } from '../kafka/cluster/releases/releases.js';
import type { Postgres, PostgresOptions, Redis, RedisOptions } from '../servers/types.js';
import type { ClientOptions, ClientSettings } from '../sim/processes/client-settings.js';
import type { App, Process, RunOptions, SpawnOptions } from '../sim/processes/types.js';
import type { FakeClock } from '../sim/time/time-source.js';
import type { WaitOptions } from '../sim/waits/wait-options.js';
import type { Broker, Codecs, Config, Controller, Group, Metrics, Topic, TopicOptions } from './handles/types.js';
import type { SecurityOptions } from './security/security-options.js';

export interface KafkaOptions {
  /** How many, with ids from 1, or the ids themselves in ascending order: `[0, 1, 2]`. One by default. */
  brokers?: number | readonly number[];
  /** Created before `startKafka` resolves. */
  topics?: Record<string, TopicOptions>;
  /** Broker settings, by Kafka's own keys. An unknown key, or one that would matter and is not modelled, is refused. */
  config?: Config;
  /** The rack of each broker, in the order of their ids. */
  racks?: string[];
  /** The release whose API versions and features the double offers. `'4.3'` by default. */
  version?: KafkaVersion;
  /** Feature levels other than a new cluster's, such as `{ 'transaction.version': 1 }`. */
  features?: Record<string, number>;
  /** Listeners, TLS, users and ACLs. By default, one plaintext listener that lets anyone do anything. */
  security?: SecurityOptions;
  /** The interface to listen on. 127.0.0.1 by default. */
  host?: string;
  /** What Metadata tells clients to dial: a host, the first broker's `host:port`, or either for each broker. */
  advertise?: string | string[];
  /** Of the first broker, and the others follow; or one for each. By default, free ports. */
  port?: number | number[];
  /** Hard-coded `host:port` pairs that lead here from simulated processes, as any on port 9092 does. */
  addresses?: string[];
  /** Of every random choice, the `Math.random` of simulated processes included. 0 by default. */
  seed?: number;
  /** Where the clock starts. The present by default. */
  now?: Date | number;
  /** `'manual'` by default. Given what `sinon.useFakeTimers()` returns, the cluster follows that. */
  clock?: 'manual' | 'real' | FakeClock;
  /** Keeps only so many of the latest events, for a long run. A matcher that needs a dropped one throws. */
  historyLimit?: number;
  /** By default `$KAFKA_DOUBLE_TARGET`, or else the double. An address may be a comma-separated list. */
  target?: 'double' | 'real' | 'container' | 'jvm' | `${string}:${number}`;
}

export interface KafkaClock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Moves the clock, and lets every process run between timers. Where time is real, it sleeps. */
  advance(by: Duration): Promise<void>;
}

export interface Kafka extends AsyncDisposable {
  /** For any client's bootstrap setting. */
  readonly brokers: string[];
  /** Addresses, certificates and a user's password, in the words of kafkajs, librdkafka and Java. */
  clientSettings(options?: ClientOptions): ClientSettings;
  readonly clock: KafkaClock;
  readonly controller: Controller;

  /** A handle: the topic need not exist yet. */
  topic<Key = string, Value = string>(name: string, codecs?: Codecs<Key, Value>): Topic<Key, Value>;
  createTopic(name: string, options?: TopicOptions): Promise<Topic>;
  /** A handle: the group need not exist yet. */
  group(id: string): Group;
  broker(id: number): Broker;
  metrics(): Promise<Metrics>;

  /** Starts a schema registry, which ends with the cluster. The same options give the same registry. */
  schemaRegistry(options?: SchemaRegistryOptions): Promise<SchemaRegistry>;
  /** A database on a real PostgreSQL, as it was just after its set-up, with the cluster's clock. */
  postgres(options?: PostgresOptions): Promise<Postgres>;
  /** A real Redis, as it was just after its set-up, with the cluster's clock. */
  redis(options?: RedisOptions): Promise<Redis>;

  /** Runs an app as a simulated process, on the cluster's clock, with its connections in memory. */
  run<T>(app: App<T>, options?: RunOptions): Process<T>;
  /** As above, for an entry file, which is evaluated afresh as the main module at each start. */
  run(file: string | URL, options?: RunOptions): Process<unknown>;
  /** Starts a real child process, with no shell. It finds the cluster in `KAFKA_BROKERS` and `KAFKA_BOOTSTRAP_SERVERS`. */
  spawn(command: string, args?: string[], options?: SpawnOptions): Process<string>;

  /** A rule that acts before the broker applies the request. */
  onRequest<A extends ApiSelector>(api: A, match?: Match<A>): Fault<A>;
  /** A rule that acts before another server applies a process's call. */
  onRequest<P extends CallProtocol>(protocol: P, match?: CallMatch<P>): CallFault<P>;
  /** A rule that acts after the broker has applied the request, and before the client hears. */
  onResponse<A extends ApiSelector>(api: A, match?: Match<A>): Fault<A>;
  /** A rule that acts after another server has applied a process's call, and before the process hears. */
  onResponse<P extends CallProtocol>(protocol: P, match?: CallMatch<P>): CallFault<P>;
  /** A rule that acts at an app's `crashPoint(name)`. */
  onPoint(name: string, match?: PointMatch): Interruption<SeenPoint>;
  /** A rule that acts at an in-between state inside the cluster. Only the double has these. */
  onStep(step: StepName, match?: StepMatch): Interruption<Step>;

  /** Moves time for as long as the promise is pending, such as that of a request to one's own app. */
  wait<T>(promise: PromiseLike<T>, options?: WaitOptions): Promise<T>;
  /** Moves time until `check` returns something truthy, and resolves to that. What it throws means "not yet". */
  until<T>(check: () => T | Promise<T>, options?: WaitOptions): Promise<Exclude<T, false | 0 | '' | null | undefined>>;
  /** Moves time until `assertion` no longer throws, and resolves to whatever it returns. */
  waitFor<T>(assertion: () => T | Promise<T>, options?: WaitOptions): Promise<T>;
  /** Moves time until nothing was written, committed or rebalanced for `quiet`. */
  settle(options?: WaitOptions): Promise<void>;

  /** Every request, response, fault and state change so far, as plain JSON data. */
  history(): Event[];
  timeline(format?: 'text' | 'html'): string;

  /** Ends everything. Rejects on a rule that never fired, a matcher still pending or since contradicted, or an app that threw unobserved. */
  stop(): Promise<void>;
}
