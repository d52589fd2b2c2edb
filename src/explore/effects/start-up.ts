import type { FaultControl } from '../../api/views.js';
import type { Result, SeenRedisCall } from '../../intercept/calls/call.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import { type Interception, type Operation, processOf } from '../../intercept/operation.js';
import type { SqlCall } from '../../intercept/sql/call.js';
import { type Effect, labelOf, type SeedData, type Sink } from './effect.js';
import { hasMatchedNothing } from './empty-statements.js';
import { redisSinkOf } from './redis-contents.js';
import { storedEffects } from './server-effects.js';
import type { TableFinder } from './tables.js';
import { identityOf, tally } from './tally.js';
import { partsWithRecords } from './topic-effects.js';

/**
 * Finds the rows and keys that the app writes before its first record, as it may at each start. It reads the servers
 * before the app's first write, to tell what the scenario has put there, and again before the app has that record.
 */
export class StartUpWrites {
  private before: Promise<Effect[] | undefined> | undefined;
  private after: Promise<Effect[] | undefined> | undefined;
  /** What there was before the app's first write or record, whichever came first. */
  private seeded: Promise<Effect[] | undefined> | undefined;
  /** What later writes have changed: the subjects of their statements, and the labels of their keys. */
  private readonly written = { subjects: new Set<string>(), keys: new Set<string>() };

  constructor(
    private readonly control: FaultControl,
    /** Whether a process may write without being seen, as a child does. */
    mayWriteUnseen: () => boolean,
  ) {
    const read = () => storedEffects(control).catch(() => undefined);
    control.intercept({
      accepts: (operation) => processOf(operation) !== undefined && this.hasServers,
      before: (at) => {
        if (!this.isStored(at.operation) || this.after) return at.proceed();
        this.before ??= read();
        this.seeded ??= this.before;
        this.proceedAfter(this.before, at);
      },
      after: (at) => {
        const { operation, answer } = at;
        if (this.after && this.isStored(operation)) this.noteWrite(operation, answer as Result | undefined);
        if (!(operation instanceof KafkaOperation) || partsWithRecords(operation, answer).length === 0)
          return at.proceed();
        if (mayWriteUnseen()) this.before ??= Promise.resolve([]);
        this.after ??= read();
        this.seeded ??= this.after;
        this.proceedAfter(this.after, at);
      },
    });
  }

  /** Marks those of `stored` that start-up has left, and gives the labels of the sinks that nothing has touched since. */
  async mark(stored: readonly Effect[], tableOf: TableFinder): Promise<{ effects: Effect[]; sinks: string[] }> {
    const [before, after] = await Promise.all([this.before, this.after]);
    const sinks = new Map(stored.map(({ sink }) => [labelOf(sink), sink]));
    const parts = [...sinks].map(([label, sink]) => {
      const own = within(stored, label);
      if (!before || !after) return { effects: own, sinks: [] };
      const [seeded, started] = [tally(within(before, label)), tally(within(after, label))];
      const isAdded = (identity: string) => (started.get(identity)?.count ?? 0) > (seeded.get(identity)?.count ?? 0);
      const isStartUpOnly = [...started.keys()].some(isAdded) && this.isUntouched(sink, after, stored, tableOf);
      const effects = own.map((effect) => ({ ...effect, isStartUp: isAdded(identityOf(effect)) }));
      return { effects, sinks: isStartUpOnly ? [label] : [] };
    });
    return { effects: parts.flatMap(({ effects }) => effects), sinks: parts.flatMap((part) => part.sinks) };
  }

  /** What has become of the rows and keys that the scenario put there. */
  async seedData(stored: readonly Effect[], tableOf: TableFinder): Promise<SeedData> {
    const seeded = (await this.seeded) ?? [];
    const sinksOf = (effects: readonly Effect[]) => [
      ...new Map(effects.map(({ sink }) => [labelOf(sink), sink])).values(),
    ];
    // A key that expires goes by itself.
    const lasting = sinksOf(seeded.filter(({ expiry }) => !expiry));
    return {
      untouched: sinksOf(seeded)
        .filter((sink) => this.isUntouched(sink, seeded, stored, tableOf))
        .map(labelOf),
      emptied: lasting.filter((sink) => within(stored, labelOf(sink)).length === 0),
      changes: new Map(
        sinksOf(seeded).map((sink) => {
          const label = labelOf(sink);
          return [label, { sink, count: countChanges(within(seeded, label), within(stored, label)) }];
        }),
      ),
    };
  }

  private isUntouched(sink: Sink, earlier: readonly Effect[], now: readonly Effect[], tableOf: TableFinder): boolean {
    const label = labelOf(sink);
    const { subjects, keys } = this.written;
    const isWritten = sink.kind === 'table' ? [...subjects].map(tableOf).includes(sink.name) : keys.has(label);
    return !isWritten && countChanges(within(earlier, label), within(now, label)) === 0;
  }

  private isStored(operation: Operation): operation is CallOperation {
    return operation instanceof CallOperation && operation.writes && this.control.isProvided(operation.endpoint);
  }

  private get hasServers(): boolean {
    const { databases, redises } = this.control.servers;
    return databases.length + redises.length > 0;
  }

  /** Later writes may cancel out, as a reservation and its release do. */
  private noteWrite(operation: CallOperation, result: Result | undefined): void {
    if (result?.isError || hasMatchedNothing(operation, result)) return;
    const { call } = operation;
    for (const { writes, subject } of (call as Partial<SqlCall>).statements ?? [])
      if (writes && subject !== undefined) this.written.subjects.add(subject);
    for (const { keys = [] } of call.seen() as Partial<SeenRedisCall>[])
      for (const key of keys) this.written.keys.add(labelOf(redisSinkOf(key)));
  }

  private proceedAfter(reading: Promise<unknown>, at: Interception): void {
    const release = this.control.hold('its database');
    void reading.then(() => {
      this.control.effects.act(at.proceed);
      release();
    });
  }
}

function within(effects: readonly Effect[], label: string): Effect[] {
  return effects.filter(({ sink }) => labelOf(sink) === label);
}

/** A row that was updated counts once. */
function countChanges(earlier: readonly Effect[], now: readonly Effect[]): number {
  const left = tally(now);
  const kept = [...tally(earlier)].reduce(
    (sum, [key, { count }]) => sum + Math.min(count, left.get(key)?.count ?? 0),
    0,
  );
  return Math.max(earlier.length, now.length) - kept;
}
