import type { FaultControl } from '../../api/views.js';
import type { SeenRedisCall, SeenSqlCall } from '../../intercept/calls/call.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import { type Interception, processOf } from '../../intercept/operation.js';
import { type Effect, labelOf, type Sink } from './effect.js';
import { redisSinkOf } from './redis-contents.js';
import { storedEffects } from './server-effects.js';
import { identityOf, tally } from './tally.js';
import { partsWithRecords } from './topic-effects.js';

/**
 * Finds the rows and keys that the app writes before its first record, as it may at each start. It reads the servers
 * before the app's first write, to tell what the scenario has put there, and again before the app has that record.
 */
export class StartUpWrites {
  private before: Promise<Effect[] | undefined> | undefined;
  private after: Promise<Effect[] | undefined> | undefined;
  /** The words of the later statements, and the labels of the later keys. */
  private readonly namedLater = new Set<string>();

  constructor(
    private readonly control: FaultControl,
    /** Whether a process may write without being seen, as a child does. */
    mayWriteUnseen: () => boolean,
  ) {
    const read = () => storedEffects(control).catch(() => undefined);
    control.intercept({
      accepts: (operation) => processOf(operation) !== undefined && this.hasServers,
      before: (at) => {
        const { operation } = at;
        const isStored =
          operation instanceof CallOperation && operation.writes && control.isProvided(operation.endpoint);
        if (isStored && this.after) this.noteNames(operation);
        if (!isStored || this.after) return at.proceed();
        this.before ??= read();
        this.proceedAfter(this.before, at);
      },
      after: (at) => {
        const { operation, answer } = at;
        if (!(operation instanceof KafkaOperation) || partsWithRecords(operation, answer).length === 0)
          return at.proceed();
        if (mayWriteUnseen()) this.before ??= Promise.resolve([]);
        this.after ??= this.before ? read() : Promise.resolve(undefined);
        this.proceedAfter(this.after, at);
      },
    });
  }

  /** Marks those of `stored` that start-up has left, and gives the labels of the sinks that nothing has touched since. */
  async mark(stored: readonly Effect[]): Promise<{ effects: Effect[]; sinks: string[] }> {
    const [before, after] = await Promise.all([this.before, this.after]);
    const sinks = new Map(stored.map(({ sink }) => [labelOf(sink), sink]));
    const parts = [...sinks].map(([label, sink]) => {
      const within = (all: readonly Effect[]) => all.filter((effect) => labelOf(effect.sink) === label);
      const own = within(stored);
      if (!before || !after) return { effects: own, sinks: [] };
      const [seeded, started] = [tally(within(before)), tally(within(after))];
      const isAdded = (identity: string) => (started.get(identity)?.count ?? 0) > (seeded.get(identity)?.count ?? 0);
      const isUnchanged = String(own.map(identityOf).sort()) === String(within(after).map(identityOf).sort());
      const isStartUpOnly = isUnchanged && [...started.keys()].some(isAdded) && !this.isNamedLater(sink);
      const effects = own.map((effect) => ({ ...effect, isStartUp: isAdded(identityOf(effect)) }));
      return { effects, sinks: isStartUpOnly ? [label] : [] };
    });
    return { effects: parts.flatMap(({ effects }) => effects), sinks: parts.flatMap((part) => part.sinks) };
  }

  private get hasServers(): boolean {
    const { databases, redises } = this.control.servers;
    return databases.length + redises.length > 0;
  }

  /** Later writes may cancel out, as a reservation and its release do. */
  private noteNames({ call }: CallOperation): void {
    for (const seen of call.seen()) {
      const { statement = '', keys = [] } = seen as Partial<SeenSqlCall & SeenRedisCall>;
      for (const name of [...wordsOf(statement), ...keys.map((key) => labelOf(redisSinkOf(key)))])
        this.namedLater.add(name);
    }
  }

  private isNamedLater(sink: Sink): boolean {
    return this.namedLater.has(sink.kind === 'table' ? String(wordsOf(sink.name).at(-1)) : labelOf(sink));
  }

  private proceedAfter(reading: Promise<unknown>, at: Interception): void {
    const release = this.control.hold('its database');
    void reading.then(() => {
      this.control.effects.act(at.proceed);
      release();
    });
  }
}

function wordsOf(sql: string): string[] {
  return sql.toLowerCase().match(/[\p{L}\w$]+/gu) ?? [];
}
