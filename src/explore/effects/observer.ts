import type { Kafka } from '../../api/kafka.js';
import type { FaultControl } from '../../api/views.js';
import type { Result, SeenHttpCall } from '../../intercept/calls/call.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import { type Operation, processOf } from '../../intercept/operation.js';
import { fetchedIn } from '../points/kafka-facts.js';
import { type Effect, fieldsOf, keyedEffect, labelOf, type Observation, type Sink } from './effect.js';
import { HttpWrites } from './http-effect.js';
import { entriesOf, rowsOf } from './server-effects.js';

/** Follows what the processes of one run write, and reads what is left of it. */
export class Observer {
  private readonly topics = new Set<string>();
  private readonly http = new HttpWrites();
  private readonly unreadable = new Map<string, string>();
  /** By label: whether it was written after the first record was read. */
  private readonly sinks = new Map<string, boolean>();
  private hasRead = false;
  private hasWritten = false;

  constructor(
    private readonly kafka: Kafka,
    private readonly control: FaultControl,
  ) {
    control.onApplied((operation, answer) => processOf(operation) !== undefined && this.applied(operation, answer));
  }

  async observe(): Promise<Observation> {
    const { databases, redises } = this.control.servers;
    const stored = [...[...this.topics].map((name) => this.recordsOf(name)), ...databases.map(rowsOf)];
    const effects = [...this.http.effects, ...(await Promise.all([...stored, ...redises.map(entriesOf)])).flat()];
    const startUpSinks = [...this.sinks].flatMap(([label, isLater]) => (this.hasRead && !isLater ? label : []));
    return { effects, startUpSinks, hasWritten: this.hasWritten, unreadable: this.unreadable };
  }

  private applied(operation: Operation, answer: unknown): void {
    if (operation instanceof CallOperation) {
      if (operation.writes && !(answer as Result | undefined)?.isError) this.called(operation);
    } else if (operation instanceof KafkaOperation && operation.name === 'Produce') {
      for (const { topic } of answer === undefined || operation.madeProgress(answer as never)
        ? operation.parts()
        : []) {
        this.topics.add(String(topic));
        this.wrote({ kind: 'topic', name: String(topic) });
      }
    } else if (!this.hasRead && fetchedIn(answer).length > 0) {
      this.hasRead = true;
      this.hasWritten = false;
    }
  }

  private called({ call, endpoint, description }: CallOperation): void {
    if (call.protocol === 'http') {
      const sink = this.http.add(call.seen()[0] as SeenHttpCall);
      if (sink) this.wrote(sink);
    } else if (this.control.isProvided(endpoint)) this.hasWritten = true;
    else if (!this.unreadable.has(call.protocol)) this.unreadable.set(call.protocol, `${description} to ${endpoint}`);
  }

  private wrote(sink: Sink): void {
    this.hasWritten = true;
    this.sinks.set(labelOf(sink), this.hasRead);
  }

  private async recordsOf(name: string): Promise<Effect[]> {
    const records = await this.kafka.topic(name).records();
    return records.map(({ bytes: { key, value, headers } }) =>
      keyedEffect({ kind: 'topic', name }, [
        ...(key ? fieldsOf('key', key) : []),
        ...fieldsOf('value', value),
        ...headers.flatMap(([header, content]) => fieldsOf(`headers.${header}`, content)),
      ]),
    );
  }
}
