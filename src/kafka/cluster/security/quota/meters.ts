import type { Clock } from '../../../../base/clock.js';

const FORGOTTEN_AFTER_MS = 3_600_000;

export interface Throttle {
  readonly ms: number;
  /** To be called once the client has waited. */
  ended(): void;
}

/** What one account has used, on a clock of its own. */
export class Meter<Usage> {
  usedAt = 0;
  private aheadMs = 0;

  constructor(
    private readonly clock: Clock,
    readonly usage: Usage,
  ) {}

  now(): number {
    return this.clock.now() + this.aheadMs;
  }

  /** A client in real time waits while the cluster's clock stands still. Unless that counted, it would wait for ever. */
  throttle(ms: number): Throttle {
    const until = this.now() + ms;
    return {
      ms,
      ended: () => {
        this.aheadMs += Math.max(0, until - this.now());
      },
    };
  }
}

/** The meters of each run of a node. No node knows what a client has used elsewhere. */
export class Meters<Usage> {
  /** The least recently used first. */
  private readonly byNode = new WeakMap<object, Map<string, Meter<Usage>>>();

  of(node: { readonly clock: Clock }, account: string, newUsage: () => Usage): Meter<Usage> {
    const meters = this.byNode.get(node) ?? new Map<string, Meter<Usage>>();
    this.byNode.set(node, meters);
    const now = node.clock.now();
    for (const [idle, { usedAt }] of meters) {
      if (now - usedAt <= FORGOTTEN_AFTER_MS) break;
      meters.delete(idle);
    }
    const meter = meters.get(account) ?? new Meter(node.clock, newUsage());
    meter.usedAt = now;
    meters.delete(account);
    meters.set(account, meter);
    return meter;
  }
}
