import type { Timer } from '../../base/clock.js';
import type { Server } from '../calls/server.js';
import type { PostgresRequest } from './requests.js';
import type { Session } from './session.js';

const SETTING = 'idle_in_transaction_session_timeout';
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 };

/** Has the server end a session that is idle in a transaction for too long by the cluster's clock, as a lease ends. */
export class IdleTimeout {
  /** 0 where there is none. Absent where it has yet to be asked for. */
  private timeoutMs: number | undefined;
  private timer: Timer | undefined;

  constructor(private readonly session: Session) {}

  cancel(): void {
    this.timer?.cancel();
  }

  /** After the client's request. */
  async start({ executed = [] }: PostgresRequest, server: Server): Promise<void> {
    const { session } = this;
    if (executed.some(({ statement }) => statement.toLowerCase().includes(SETTING))) this.timeoutMs = undefined;
    if (session.answers.status !== 'T' || !session.isUsable || !session.answers.isSynced) return;
    if (this.timeoutMs === undefined) {
      // SHOW takes no snapshot, so the transaction sees what it would have seen.
      const [, count = 0, unit = 'ms'] = /^(\d+)(\w+)?$/.exec(String(await session.query(`SHOW ${SETTING}`))) ?? [];
      this.timeoutMs = Number(count) * (UNIT_MS[unit] ?? 0);
    }
    if (this.timeoutMs > 0) this.timer = server.host.after(this.timeoutMs, () => this.strike(server));
  }

  private async strike(server: Server): Promise<void> {
    const { session } = this;
    if (session.answers.status !== 'T' || !session.isUsable) return;
    if ((await session.run(`SET ${SETTING} = 1`))?.isError) return;
    await session.line.closing;
    await server.settle();
  }
}
