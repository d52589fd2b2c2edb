import { Refusal } from '../controller/refusal.js';
import { type Change, Operation } from './changes.js';

const ROOT = 'root';
const LEVELS = ['FATAL', 'ERROR', 'WARN', 'INFO', 'DEBUG', 'TRACE'];

/** The loggers that the log4j2.yaml of Kafka's distribution names. */
const INITIAL_LEVELS: Readonly<Record<string, string>> = {
  [ROOT]: 'INFO',
  kafka: 'INFO',
  'kafka.authorizer.logger': 'INFO',
  'kafka.network.RequestChannel$': 'WARN',
  'kafka.request.logger': 'WARN',
  'org.apache.kafka': 'INFO',
  'org.apache.kafka.controller': 'INFO',
  'org.apache.kafka.storage.internals.log.Cleaner': 'INFO',
  'org.apache.kafka.storage.internals.log.LogCleaner': 'INFO',
  'org.apache.kafka.storage.internals.log.LogCleaner$CleanerThread': 'INFO',
  'state.change.logger': 'INFO',
};

/** The log levels of one run of a broker. They are no part of the metadata, so a restart resets them. */
export class Loggers {
  /** A logger whose level was deleted has none, and follows its parent. */
  private own: Readonly<Record<string, string | null>> = INITIAL_LEVELS;

  levels(): [name: string, level: string][] {
    return Object.keys(this.own).map((name) => [name, this.levelOf(name)]);
  }

  /** Makes all of the changes, or none. */
  alter(changes: readonly Change[], validateOnly: boolean): Refusal | undefined {
    const refusal = changes.map((change) => this.refusalOf(change)).find(Boolean);
    if (refusal || validateOnly) return refusal;
    for (const { name, configOperation, value } of changes) {
      this.own = { ...this.own, [name]: configOperation === Operation.set ? value : null };
    }
    return undefined;
  }

  private levelOf(name: string): string {
    return this.own[name] ?? this.levelOf(name.includes('.') ? name.slice(0, name.lastIndexOf('.')) : ROOT);
  }

  private refusalOf({ name, configOperation, value }: Change): Refusal | undefined {
    if (configOperation !== Operation.set && configOperation !== Operation.delete) {
      return new Refusal('INVALID_REQUEST', 'A log level can only be set or deleted.');
    }
    if (!Object.hasOwn(this.own, name)) return new Refusal('INVALID_CONFIG', `There is no logger "${name}".`);
    if (configOperation === Operation.delete) {
      return name === ROOT ? new Refusal('INVALID_REQUEST', 'The root logger must keep a level.') : undefined;
    }
    if (LEVELS.includes(String(value))) return undefined;
    return new Refusal('INVALID_CONFIG', `A log level must be one of ${LEVELS.join(', ')}, not "${value}".`);
  }
}
