import type { Timer } from '../../base/clock.js';
import type { Server } from '../calls/server.js';
import type { Connections } from './lifetimes.js';
import type { Session } from './session.js';

/**
 * For a server on the cluster's clock whose expiries someone has subscribed to. Redis looks for expired keys in real
 * time, so each key is asked for at the moment that it ends, which makes Redis notice.
 */
export class Expiries {
  private readonly timers = new Map<string, Timer>();

  constructor(private readonly server: Server) {}

  /** After a command that has written these keys. */
  async follow(keys: readonly Buffer[], session: Session, connections: Connections): Promise<void> {
    const answer = keys.length > 0 ? await session.ask(...keys.map((key) => ['PTTL', key])) : undefined;
    const like = { database: session.database, login: [...session.login], line: session.line } as Session;
    for (const [index, key] of keys.entries()) {
      const [id, leftMs] = [`${like.database} ${key.toString('latin1')}`, answer?.replies[index]];
      this.timers.get(id)?.cancel();
      this.timers.delete(id);
      if (typeof leftMs !== 'number' || leftMs < 0) continue;
      const notice = async () => {
        this.timers.delete(id);
        await (await connections.own(like)).ask(['EXISTS', key]);
        await this.server.settle();
      };
      this.timers.set(id, this.server.host.after(leftMs + 1, notice));
    }
  }

  close(): void {
    for (const timer of this.timers.values()) timer.cancel();
  }
}
