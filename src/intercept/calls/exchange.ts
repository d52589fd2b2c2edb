import type { Caller, Splice } from '../../sim/net/call-tap.js';
import type { Site } from '../../sim/node/call-sites.js';
import { Awaited } from '../../sim/processes/awaited.js';
import type { Hold, Release } from '../../sim/time/holds.js';
import type { Failure } from '../operation.js';
import { join } from './byte-stream.js';
import { PATIENCE_MS } from './call-queue.js';
import { type Gateway, gatewayOf } from './gateway.js';
import type { Transport } from './operation.js';
import type { Slot } from './outbox.js';
import { PlainProtocol } from './plain.js';
import type { Answer, Request, Visit } from './protocol.js';
import type { Server } from './server.js';
import type { ServerLine } from './server-line.js';

/** What an exchange needs of its connection. */
export interface ExchangeHost {
  readonly rank: number;
  readonly splice: Splice;
  readonly line: ServerLine;
  readonly isClientThere: boolean;
  reserve(): Slot;
  /** The next request may begin. */
  finished(exchange: Exchange): void;
  /** It now waits for something that may never come, which a client that has gone on does not wait out. */
  stalled(): void;
  cut(): void;
}

/** One request of a process's on a connection, from when its turn comes until its answer is on the way. */
export class Exchange implements Transport<Answer> {
  /** `unsent` while it is in the pipeline. `parked`: the server has it, and the run goes on meanwhile. */
  state: 'unsent' | 'dropped' | 'sent' | 'parked' | 'applied' | 'over' = 'unsent';
  /** Where its answer goes among what the client hears. */
  slot: Slot | undefined;
  private readonly gateway: Gateway;
  private readonly server: Server;
  private readonly awaited: Awaited;
  /** What the client has added to the request. Absent once that goes straight to the server. */
  private rest: Buffer[] | undefined = [];
  private passing: Promise<Answer | undefined> | undefined;
  private endHold: Release | undefined;

  constructor(
    private readonly request: Request,
    readonly caller: Caller,
    readonly site: Site | undefined,
    private readonly host: ExchangeHost,
  ) {
    this.gateway = gatewayOf(caller);
    this.server = this.gateway.servers.at(host.splice.address);
    this.awaited = new Awaited(caller);
  }

  get isConnected(): boolean {
    return this.host.isClientThere && this.caller.isAlive;
  }

  get isBorrowed(): boolean {
    return this.host.splice.isBorrowed;
  }

  get isAwaited(): boolean {
    const { protocol } = this.host.line;
    if (this.state !== 'sent' || !this.isConnected) return false;
    if (!(protocol instanceof PlainProtocol)) return true;
    // An unknown protocol that has been answered twice is one of requests and answers, as a database's is.
    return this.host.splice.isListenedTo && (protocol.answers >= 2 || !this.awaited.isDispensedWith);
  }

  begin(): void {
    const { request, caller, gateway, host } = this;
    const { address } = host.splice;
    host.splice.startTimeout();
    if (request.call)
      return void gateway.run(request.call, caller, { kind: host.line.protocol.serverKind, address }, this);
    const endCalling = gateway.noteCalling(caller, () => this.isAwaited);
    this.apply((answer) => {
      endCalling();
      this.respond(answer, gateway.noteCalling(caller));
    });
  }

  /** More of the request. That of one which was refused is discarded. */
  continued(bytes: Buffer): void {
    if (this.rest) this.rest.push(bytes);
    else this.host.splice.toServer(bytes);
  }

  apply(applied: (answer: Answer | undefined) => void): void {
    if (this.state === 'over') return;
    this.state = 'sent';
    const conclude = (answer: Answer | undefined) => () => {
      if (this.state === 'over') return;
      this.state = 'applied';
      applied(answer);
    };
    this.addJob(async () => {
      const { line, splice, rank } = this.host;
      let parked!: (outcome: 'parked') => void;
      const parking = new Promise<'parked'>((resolve) => {
        parked = resolve;
      });
      const visit = this.visit(() => parked('parked'));
      const answering = line.protocol.apply?.(this.request, visit) ?? visit.pass();
      if (splice.isLocal) visit.park();
      const answer = await Promise.race([answering, parking]);
      if (answer !== 'parked') return this.server.settle().then(() => conclude(answer));
      answering.then((late) => {
        this.gateway.queue.arrived(rank, conclude(late));
        this.endHold?.();
      }, this.gateway.host.fail);
      return () => {
        if (this.state !== 'sent') return;
        this.state = 'parked';
        this.host.stalled();
      };
    });
  }

  refuse(failure: Failure, real: Answer | undefined, then: (answer: Answer | undefined) => void): void {
    const { protocol } = this.host.line;
    if (this.state === 'over') return;
    if (!protocol.fail) return void this.disconnect();
    this.state = 'sent';
    this.addJob(async () => {
      const answer = await protocol.fail?.(this.request, failure, real);
      await this.server.settle();
      return () => then(answer);
    });
  }

  respond(answer: Answer | undefined, arrived: () => void): void {
    const { host, gateway } = this;
    if (this.state === 'over') return void arrived();
    const slot = answer && (this.slot ?? host.reserve()).fill(() => host.splice.toClient(answer.bytes));
    if (slot) this.slot = undefined;
    this.end();
    if (!slot) arrived();
    else
      gateway.host.clock.afterRoundTrip(() => {
        arrived();
        slot.send();
      });
    host.finished(this);
  }

  disconnect(): void {
    if (this.state !== 'over') this.host.cut();
  }

  drop(): void {
    this.state = 'dropped';
    this.host.stalled();
  }

  /** Nothing more comes of it. */
  end(): void {
    this.state = 'over';
    this.endHold?.();
    this.slot?.send();
  }

  /** Ends it at once, for a connection that lives on without its caller. Gives what the client must hear. */
  async abandon(): Promise<Answer | undefined> {
    const { protocol } = this.host.line;
    const { abandonedError: error } = protocol;
    this.slot = undefined;
    this.end();
    protocol.close?.();
    const real = await this.passing;
    return real ?? (error === undefined ? undefined : protocol.fail?.(this.request, { error }, undefined));
  }

  private visit(parked: () => void): Visit {
    const { caller, server, host, request, gateway } = this;
    const whole = (first = request.bytes) => {
      const bytes = join([first, ...(this.rest ?? [])]);
      this.rest = undefined;
      return { ...request, bytes };
    };
    const holdAs = (hold: Hold | undefined) => {
      this.endHold?.();
      this.endHold = hold && this.state !== 'over' ? gateway.host.holds.acquire(hold) : undefined;
    };
    const isWanted = () => this.state !== 'over' && this.isConnected;
    return {
      caller,
      server,
      get isWanted() {
        return isWanted();
      },
      login: host.splice.login,
      pass: (bytes) => {
        this.passing = this.state === 'over' ? Promise.resolve(undefined) : host.line.pass(() => whole(bytes));
        if (host.line.isAnswerUncertain) host.stalled();
        return this.passing;
      },
      park: (mayEndBy) => {
        const yieldsToAdvance = mayEndBy === 'outsider';
        holdAs(mayEndBy && { ...this.hold(), kind: 'background', yieldsToAdvance, isActive: isWanted });
        parked();
      },
      unpark: () => this.state === 'parked' && holdAs({ ...this.hold(), isActive: isWanted }),
      after: (delayMs, task) => server.host.after(delayMs, task),
    };
  }

  private addJob(run: () => Promise<() => void>): void {
    const patienceMs = PATIENCE_MS[this.host.line.protocol.hasSession ? 'database' : 'other'];
    this.gateway.queue.add({ hold: this.hold(), patienceMs, run });
  }

  private hold(): Hold {
    const { request, caller, awaited, host } = this;
    const { protocol } = host.line;
    const name = request.call ? `the answer to ${request.call.label}` : `an answer from ${protocol.serverKind}`;
    // What a dead process had sent is still applied before anything else, if that is quick.
    const isActive = () => (this.isConnected ? this.isAwaited : this.state !== 'over' && awaited.isRecent);
    // Not the process's own, which would not count while it is paused.
    return {
      owner: { name: caller.name },
      name,
      kind: protocol instanceof PlainProtocol ? 'uncertain' : 'work',
      isActive,
    };
  }
}
