import type { Kafka } from '../../api/kafka.js';
import type { FaultControl } from '../../api/views.js';
import type { Result, SeenHttpCall, SeenRedisCall } from '../../intercept/calls/call.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import { type Operation, processOf } from '../../intercept/operation.js';
import { accumulates, readsKeys } from '../../intercept/redis/commands.js';
import type { Response } from '../../kafka/protocol/apis.js';
import { type Effect, type Expiry, labelOf, type Observation, type Sink, withoutGenerated } from './effect.js';
import { EmptyStatements } from './empty-statements.js';
import { copiesOfRows, doubtfulKeysOf } from './expiring-keys.js';
import { HttpWrites } from './http-effect.js';
import { keysOf, MOST_PROBES } from './key-probes.js';
import { saveKeys } from './redis-contents.js';
import { storedEffects } from './server-effects.js';
import type { StartUpWrites } from './start-up.js';
import { tableFinder } from './tables.js';
import { partsWithRecords, TopicWrites } from './topic-effects.js';

/** Follows what the processes of one run write, and reads what is left of it. */
export class Observer {
  /** On the cluster's clock. Polls do not count. */
  lastWriteAt = Number.NEGATIVE_INFINITY;
  private readonly topics: TopicWrites;
  private readonly http = new HttpWrites();
  private readonly emptyStatements = new EmptyStatements();
  private readonly unreadable = new Map<string, string>();
  /** By label: whether it was written after the first record was read. */
  private readonly sinks = new Map<string, boolean>();
  private readonly keyUses = new Map<string, Expiry['use']>();
  private readonly calls = new Map<string, { count: number; keys: string[] }>();
  private hasRead = false;
  private hasWritten = false;

  constructor(
    kafka: Kafka,
    private readonly control: FaultControl,
    /** Only for the first undisturbed run, from which the others' start-up and sources are known. */
    private readonly startUp: StartUpWrites | undefined,
  ) {
    this.topics = new TopicWrites(kafka, control, startUp !== undefined);
    control.onApplied((operation, answer) => processOf(operation) !== undefined && this.applied(operation, answer));
  }

  async observe(): Promise<Observation> {
    const { inputs, topicsRead } = this.control.runtime.readers;
    const [records, rows] = await Promise.all([this.topics.effects(), storedEffects(this.control)]);
    const tableOf = this.startUp ? await tableFinder(this.control) : () => undefined;
    const stored = (await this.startUp?.mark(rows, tableOf)) ?? { effects: rows, sinks: [] };
    // What a key is for is learnt from the first run alone.
    const copies = this.startUp ? copiesOfRows(rows) : new Set();
    const useOf = (key: string) => this.keyUses.get(key) ?? (copies.has(key) ? 'copied' : undefined);
    const withUse = ({ expiry, ...effect }: Effect): Effect =>
      expiry ? { ...effect, expiry: { ...expiry, use: useOf(expiry.key) } } : effect;
    const kept = stored.effects.map(withUse);
    const doubtful = doubtfulKeysOf(this.startUp ? kept : []);
    // In the order of their first use.
    const probed = [...this.keyUses.keys()].filter((key) => doubtful.has(key)).slice(0, MOST_PROBES);
    const sent = [...this.http.effects, ...records];
    const early = [...this.sinks].flatMap(([label, isLater]) => (isLater ? [] : label));
    return {
      // An app that reads no record does all its work before the first.
      effects: [...(this.hasRead ? sent : sent.map((effect) => ({ ...effect, isStartUp: false }))), ...kept],
      startUpSinks: this.hasRead ? [...early, ...stored.sinks] : [],
      seedData: await this.startUp?.seedData(rows, tableOf),
      emptyStatements: this.emptyStatements.list(tableOf),
      unreadTopics: [...inputs].filter(
        (name) => !topicsRead.includes(name) && !this.sinks.has(labelOf({ kind: 'topic', name })),
      ),
      readTopics: topicsRead,
      hasWritten: this.hasWritten,
      unreadable: this.unreadable,
      reads: [...this.http.reads],
      calls: this.calls,
      doubtfulKeys: await saveKeys(this.control, probed),
    };
  }

  private applied(operation: Operation, answer: unknown): void {
    const isEffect = operation.isCall ? operation.writes && !operation.isRoutine : operation.name === 'Produce';
    if (isEffect) this.lastWriteAt = this.control.runtime.now();
    if (operation instanceof CallOperation) {
      if (operation.call.protocol === 'redis') this.noteUses(operation.call.seen() as SeenRedisCall[]);
      if (!operation.isRoutine) this.count(operation);
      const result = answer as Result | undefined;
      if (result?.isError) return;
      if (operation.writes) this.called(operation, result);
      if (this.startUp && this.hasRead && this.control.isProvided(operation.endpoint))
        this.emptyStatements.add(operation, result);
    } else if (operation instanceof KafkaOperation) this.answered(operation, answer as Response | undefined);
  }

  private count(operation: CallOperation): void {
    const label = withoutGenerated(operation.label);
    const { count = 0, keys = keysOf(operation) } = this.calls.get(label) ?? {};
    this.calls.set(label, { count: count + 1, keys });
  }

  private noteUses(commands: readonly SeenRedisCall[]): void {
    for (const command of commands) {
      for (const key of command.keys) {
        if (command.command === 'INCR' && this.keyUses.get(key) !== 'accumulated') this.keyUses.set(key, 'counted');
        else if (accumulates(command)) this.keyUses.set(key, 'accumulated');
        else if (readsKeys(command) && !this.keyUses.has(key)) this.keyUses.set(key, 'read');
      }
    }
  }

  private answered(operation: KafkaOperation, answer: Response | undefined): void {
    for (const sink of this.topics.produced(operation, answer, !this.hasRead)) this.wrote(sink);
    if (this.startUp) this.topics.fetched(operation, answer);
    if (this.hasRead || partsWithRecords(operation, answer).length === 0) return;
    this.hasRead = true;
    this.hasWritten = false;
  }

  private called({ call, endpoint, description }: CallOperation, result: Result | undefined): void {
    if (call.body) {
      const sink = this.http.add(call.seen()[0] as SeenHttpCall, call.body, !this.hasRead, result?.outcome);
      if (sink) this.wrote(sink);
    } else if (this.control.isProvided(endpoint)) this.hasWritten = true;
    else if (!this.unreadable.has(call.protocol)) this.unreadable.set(call.protocol, `${description} to ${endpoint}`);
  }

  private wrote(sink: Sink): void {
    this.hasWritten = true;
    this.sinks.set(labelOf(sink), this.hasRead);
  }
}
