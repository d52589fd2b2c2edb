import type { Timer } from '../../base/clock.js';
import type { Server } from '../calls/server.js';
import type { Command } from './commands.js';
import type { Session } from './session.js';

/** Redis counts whole milliseconds, on a clock that may be read a little apart from this one. */
const SLACK_MS = 3;

/** A span of real time in which something is known to fall. */
type Span = readonly [from: number, to: number];

interface Lifetime {
  /** On the cluster's clock. */
  readonly endsAt: number;
  readonly timer: Timer;
  /** When the server would end it. If that changes, someone has given the key another lifetime. */
  realEnd: Span;
}

export interface Connections {
  /** Each connection of the cluster's processes to this server. */
  all(): readonly Session[];
  /** One that the harness alone uses, logged in as `like` is. */
  own(like: Session): Promise<Session>;
}

/**
 * Has keys expire by the cluster's clock, on a server whose own cannot be moved. It shortens the lifetimes of keys that
 * a process has named, by as much as the clock has skipped. It never gives a key a lifetime, and touches no other key.
 */
export class Lifetimes {
  private readonly lifetimes = new Map<string, Lifetime>();

  constructor(private readonly server: Server) {}

  /** Before a command: brings those of its keys that are followed up to date. */
  async shorten(keys: readonly Buffer[], session: Session, connections: Connections): Promise<void> {
    for (const key of keys) {
      const lifetime = this.lifetimes.get(idOf(session, key));
      // The change would make a transaction fail.
      const isWatched = connections.all().some(({ watched }) => watched.has(key.toString('latin1')));
      if (lifetime && !isWatched) await this.shortenTo(lifetime, key, session);
    }
  }

  /** After a command that was sent at `sentAt` in real time: follows the lifetimes that its keys have now. */
  async learn(commands: readonly Command[], sentAt: number, session: Session, connections: Connections): Promise<void> {
    const { host } = this.server;
    const keys = [...new Map(commands.flatMap(({ keys }) => keys.map((key) => [idOf(session, key), key] as const)))];
    const ends = await this.realEnds(
      keys.map(([, key]) => key),
      session,
    );
    for (const [index, [id, key]] of keys.entries()) {
      const [known, realEnd] = [this.lifetimes.get(id), ends[index]];
      if (known && realEnd && overlap(known.realEnd, realEnd)) continue;
      known?.timer.cancel();
      this.lifetimes.delete(id);
      if (!realEnd) continue;
      const endsAt = this.endOnClock(commands, sentAt, realEnd);
      const { database, login } = session;
      const like = { database, login: [...login], line: session.line } as Session;
      const timer = host.after(endsAt - host.now(), async () => {
        this.lifetimes.delete(id);
        await this.shortenTo(lifetime, key, await connections.own(like));
        await this.server.settle();
      });
      const lifetime = { endsAt, timer, realEnd };
      this.lifetimes.set(id, lifetime);
    }
  }

  close(): void {
    for (const { timer } of this.lifetimes.values()) timer.cancel();
  }

  /** The number that a command gave, where one fits, so that real time leaves no trace in the run. */
  private endOnClock(commands: readonly Command[], sentAt: number, realEnd: Span): number {
    const { host } = this.server;
    const numbers = commands.flatMap(({ args }) => args.flatMap((arg) => (arg.length < 15 ? Number(String(arg)) : [])));
    const given = numbers.flatMap((number) => [number * 1000, number]);
    const moment = given.find((ms) => overlap([ms, ms], realEnd));
    const span = given.find((ms) => overlap([sentAt + ms, host.realNow() + ms], realEnd));
    return moment ?? host.now() + (span ?? Math.round(realEnd[0] - sentAt));
  }

  private async shortenTo(lifetime: Lifetime, key: Buffer, session: Session): Promise<void> {
    const { host } = this.server;
    const leftMs = Math.max(0, lifetime.endsAt - host.now());
    if (host.realNow() + leftMs >= lifetime.realEnd[0]) return;
    const [realEnd] = await this.realEnds([key], session);
    if (!realEnd || !overlap(realEnd, lifetime.realEnd)) return;
    const sentAt = host.realNow();
    await session.ask(['PEXPIRE', key, leftMs]);
    lifetime.realEnd = [sentAt + leftMs, host.realNow() + leftMs];
  }

  private async realEnds(keys: readonly Buffer[], session: Session): Promise<(Span | undefined)[]> {
    const { host } = this.server;
    const sentAt = host.realNow();
    const answer = keys.length > 0 ? await session.ask(...keys.map((key) => ['PTTL', key])) : undefined;
    return (answer?.replies ?? []).map((ms) =>
      typeof ms === 'number' && ms >= 0 ? [sentAt + ms, host.realNow() + ms] : undefined,
    );
  }
}

function idOf({ database }: Session, key: Buffer): string {
  return `${database} ${key.toString('latin1')}`;
}

function overlap(a: Span, b: Span): boolean {
  return a[0] <= b[1] + SLACK_MS && b[0] <= a[1] + SLACK_MS;
}
