import type { CallEvent } from '../../base/events/call-events.js';
import type { History } from '../../history/history.js';
import type { Caller } from '../../sim/net/call-tap.js';
import type { Release } from '../../sim/time/holds.js';
import type { Pipeline } from '../pipeline.js';
import type { Call, Result } from './call.js';
import { CallQueue, type QueueHost } from './call-queue.js';
import { CallOperation, type Transport } from './operation.js';
import { Repeats } from './repeats.js';
import { Servers, type ServersHost } from './servers.js';

export interface GatewayHost extends ServersHost, Pick<QueueHost, 'act' | 'fail'> {
  readonly pipeline: Pick<Pipeline, 'run'>;
  readonly history: Pick<History, 'record'>;
}

/** Where a call goes. */
export interface Destination {
  /** Such as "PostgreSQL". */
  readonly kind: string;
  readonly address: string;
}

/** Takes the calls of one cluster's processes through its pipeline to their servers, and records them. */
export class Gateway {
  readonly queue: CallQueue;
  readonly servers: Servers;
  /** What must be let go when the cluster stops. */
  readonly users = new Set<{ clusterStopped(): void }>();
  isClosed = false;
  private readonly repeats = new Map<string, { readonly start: WeakRef<Caller>; readonly repeats: Repeats }>();
  private readonly underWay = new Set<{ readonly caller: Caller; isAwaited(): boolean }>();
  private calls = 0;

  constructor(readonly host: GatewayHost) {
    this.queue = new CallQueue(host);
    this.servers = new Servers(host, this.queue);
  }

  get hasCalls(): boolean {
    return this.calls > 0;
  }

  /** Whether a process, or any, is waiting for the answer to a call that is no poll. */
  isCalling(process?: string): boolean {
    for (const { caller, isAwaited } of this.underWay)
      if ((process ?? caller.name) === caller.name && caller.isAlive && isAwaited()) return true;
    return false;
  }

  /** Counts a process as calling until the result is called. */
  noteCalling(caller: Caller, isAwaited = () => true): Release {
    const entry = { caller, isAwaited };
    this.underWay.add(entry);
    return () => void this.underWay.delete(entry);
  }

  /** A process has got on with Kafka, so its next calls are work whatever they look like. */
  noteWork(process: string): void {
    this.repeats.get(process)?.repeats.reset();
  }

  run<R extends Result>(call: Call, caller: Caller, { kind, address }: Destination, transport: Transport<R>): void {
    const { history, pipeline, clock } = this.host;
    const repeats = this.repeatsOf(caller);
    const role = repeats.roleOf(call, clock.now(), caller.hasWorkInHand);
    const operation = new CallOperation(call, caller, role, transport, address);
    const isPoll = operation.isRoutine;
    const { protocol, label, writes, statement } = call;
    const server = this.servers.nameOf(kind, call.host, address);
    const event = { type: 'call', call: ++this.calls, process: caller.name, protocol, server, label, writes } as const;
    const record = (change: CallEvent['change'], result?: Result, isIdle = isPoll && !operation.isNews) =>
      history.record({
        ...event,
        change,
        ...(change === 'sent' && statement !== undefined && { statement }),
        ...(result && { outcome: result.outcome }),
        ...(result?.isError && { isError: true }),
        ...(isIdle && { idle: true }),
      });
    const calling = (isAwaited?: () => boolean) => (isPoll ? () => {} : this.noteCalling(caller, isAwaited));
    record('sent');
    pipeline.run<CallOperation, Result>(operation, {
      forward(_operation, applied) {
        const endCalling = calling(() => transport.isAwaited);
        transport.apply((result) => {
          endCalling();
          operation.isNews = result !== undefined && repeats.isNews(call, result);
          record('applied', result);
          applied(result);
        });
      },
      respond(result) {
        if (result)
          record(transport.isConnected ? 'answered' : 'cut', result, isPoll && !operation.isNews && !result.isError);
        transport.respond(result as R | undefined, calling());
      },
      disconnect() {
        record('cut', undefined, false);
        transport.disconnect();
      },
    });
  }

  close(): void {
    this.isClosed = true;
    for (const user of [...this.users]) user.clusterStopped();
    this.servers.close();
  }

  private repeatsOf(caller: Caller): Repeats {
    const known = this.repeats.get(caller.name);
    if (known?.start.deref() === caller) return known.repeats;
    const repeats = new Repeats();
    this.repeats.set(caller.name, { start: new WeakRef(caller), repeats });
    return repeats;
  }
}

/** A caller's cluster hands it a tap that leads here. */
export function gatewayOf({ tap }: Caller): Gateway {
  return (tap as unknown as { gateway: Gateway }).gateway;
}
