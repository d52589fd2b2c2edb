import type { Address } from '../../base/address.js';
import type { Owner } from '../../base/clock.js';
import { isIdle } from '../../history/idle.js';
import type { Link, TrafficObserver } from '../../history/traffic.js';
import type { Arrival } from '../../kafka/cluster/security/listeners.js';
import type { ApiName, Request, Response } from '../../kafka/protocol/apis.js';
import { MalformedError } from '../../kafka/protocol/error-codes.js';
import { decodeRequest, encodeResponse, SIZE_FIELD_BYTES } from '../../kafka/protocol/frames.js';
import { StringTooLongError } from '../../kafka/protocol/limits.js';
import type { Wire, WireListener } from '../../sim/net/wire.js';
import type { Channel } from '../operation.js';
import type { KafkaAdapter } from './adapter.js';
import type { Backend, Upstream } from './backend.js';
import { FrameSplitter } from './frame-splitter.js';
import type { KafkaOperation } from './operation.js';

/** How much may pile up behind a request that is being served, before the socket is left unread. */
export const READ_AHEAD_BYTES = 1024 * 1024;

/** One run of a process, as its connections see it. */
export interface ClientProcess extends Owner {
  readonly name: string;
  requested(api: ApiName): void;
}

export interface ConnectionSetup {
  readonly id: number;
  readonly broker: number;
  readonly clientProcess: ClientProcess | undefined;
  readonly arrival: Arrival;
  readonly wire: Wire;
  readonly backend: Backend;
  readonly adapter: Pick<KafkaAdapter, 'handle'>;
  readonly traffic: Required<TrafficObserver>;
  addressOf(brokerId: number): Address;
  /** While this holds, nothing passes either way. `resume` must follow. */
  isSilenced(): boolean;
  /** Runs a task as part of the cluster: at once, with its errors caught and its consequences played out. */
  act(task: () => void): void;
  finished(): void;
}

/** Takes one client's requests through the pipeline to a broker, one at a time and in order. */
export class ClientConnection implements Link, Owner, WireListener {
  readonly id: number;
  readonly broker: number;
  readonly process: string | undefined;
  readonly incarnation: ClientProcess | undefined;
  readonly owner: Owner = this;
  clientId: string | undefined;
  principal: string | undefined;

  private readonly splitter: FrameSplitter;
  private readonly upstream: Upstream;
  /** What the client is owed, kept back while the connection is silenced. */
  private readonly outbox: (() => void)[] = [];
  private closedBy: 'client' | 'cluster' | undefined;
  private isServing = false;
  private isCongested = false;
  private isAbandoned = false;
  private isPumping = false;
  private isFinished = false;

  constructor(private readonly setup: ConnectionSetup) {
    this.id = setup.id;
    this.broker = setup.broker;
    this.process = setup.clientProcess?.name;
    this.incarnation = setup.clientProcess;
    this.splitter = new FrameSplitter(setup.backend.maxRequestBytes);
    setup.traffic.opened(this);
    this.upstream = setup.backend.connect(setup.broker, {
      owner: this,
      arrival: setup.arrival,
      addressOf: setup.addressOf,
      identified: (principal) => {
        this.principal = principal;
      },
      closed: (reason) => setup.act(() => this.cut(reason)),
    });
  }

  get isOpen(): boolean {
    return this.closedBy === undefined;
  }

  get presence(): Owner['presence'] {
    const presence = this.incarnation?.presence;
    // A living native client hangs up on a slow broker, and dials again.
    if (this.closedBy === 'client') return presence === 'connected' ? 'cut' : 'gone';
    if (presence !== undefined && presence !== 'connected') return presence;
    return this.isOpen ? 'connected' : 'cut';
  }

  lengthOfPoll(delayMs: number): number {
    return this.incarnation?.lengthOfPoll?.(delayMs) ?? delayMs;
  }

  received(chunk: Buffer): void {
    if (!this.isOpen) return;
    this.splitter.push(chunk);
    this.resume();
  }

  drained(): void {
    this.isCongested = false;
    this.resume();
  }

  /** What the client had sent is still served. */
  hungUp(): void {
    this.noteClosed('client', undefined);
    this.drained();
  }

  /** As `hungUp`, where nobody is left to read the answers. */
  abandoned(): void {
    this.isAbandoned = true;
    this.hungUp();
  }

  cut(reason: string): void {
    this.noteClosed('cluster', reason);
    this.finish();
  }

  resume(): void {
    // A request that is answered at once comes back here. The loop goes on instead, so the stack stays flat.
    if (this.isPumping) return;
    this.isPumping = true;
    try {
      while (this.serveNext());
    } catch (error) {
      this.giveUp(error);
    } finally {
      this.isPumping = false;
    }
    const isWaiting = this.isServing || this.isCongested || this.setup.isSilenced();
    this.setup.wire.setReading(!isWaiting || this.splitter.bufferedBytes < READ_AHEAD_BYTES);
  }

  /** The client is not left waiting for an answer that cannot come. A bug is still thrown, to be reported. */
  private giveUp(error: unknown): void {
    const isClientsFault = error instanceof StringTooLongError;
    this.outbox.length = 0;
    this.cut(isClientsFault ? `it cannot be answered: ${error.message}` : `a bug in kafka-double: ${error}`);
    if (!isClientsFault) throw error;
  }

  private serveNext(): boolean {
    if (this.setup.isSilenced()) return false;
    if (this.outbox.length > 0) for (const deliver of this.outbox.splice(0)) deliver();
    if (this.isFinished || this.isServing || (this.isCongested && !this.isAbandoned)) return false;
    const frame = this.splitter.next();
    if (frame) this.serve(frame);
    else if (!this.isOpen) this.finish();
    return frame !== undefined;
  }

  private serve(frame: Buffer): void {
    this.isServing = true;
    const request = this.decode(frame);
    if (!request) {
      this.upstream.sendUnreadable(frame, (answer) => this.setup.act(() => this.answer(() => [answer])));
      return;
    }
    this.clientId = request.clientId ?? undefined;
    this.incarnation?.requested(request.api);
    this.setup.traffic.requested(this, request);
    this.setup.adapter.handle(this, request, this.transportOf(request, frame));
  }

  private decode(frame: Buffer): Request | undefined {
    const size = frame.readInt32BE(0);
    if (size !== frame.length - SIZE_FIELD_BYTES || size > this.setup.backend.maxRequestBytes) return undefined;
    try {
      return decodeRequest(frame);
    } catch (error) {
      if (error instanceof MalformedError) return undefined;
      throw error;
    }
  }

  private transportOf(original: Request, frame: Buffer): Channel<KafkaOperation, Response> {
    const { traffic, act } = this.setup;
    const announce = (response: Response) => {
      if (this.isOpen) traffic.responded(this, original, response);
      return encodeResponse(response);
    };
    return {
      forward: ({ request }, applied) => {
        if (this.isFinished) return;
        this.upstream.send(request, request === original ? frame : undefined, (response) =>
          act(() => {
            traffic.applied(this, request, response);
            applied(response);
          }),
        );
      },
      respond: (response) => this.answer(response && (() => announce(response)), () => isIdle(original, response)),
      disconnect: (reason) => this.cut(reason),
    };
  }

  private answer(encode: (() => readonly Buffer[]) | undefined, isEmptyPoll?: () => boolean): void {
    if (this.isFinished) return;
    if (encode) {
      this.outbox.push(() => {
        if (!(this.isCongested && this.isAbandoned)) this.isCongested = !this.setup.wire.write(encode(), isEmptyPoll);
      });
    }
    this.isServing = false;
    this.resume();
  }

  private noteClosed(by: 'client' | 'cluster', reason: string | undefined): void {
    if (!this.isOpen) return;
    this.closedBy = by;
    this.setup.traffic.closed(this, by, reason);
  }

  private finish(): void {
    if (this.isFinished) return;
    this.isFinished = true;
    this.splitter.clear();
    this.upstream.close();
    const close = () => {
      this.setup.wire.close();
      this.setup.finished();
    };
    if (this.setup.isSilenced() || this.outbox.length > 0) this.outbox.push(close);
    else close();
  }
}
