import type { Caller } from '../../sim/net/call-tap.js';
import type { Site } from '../../sim/node/call-sites.js';
import { type Actor, type Failure, type Interception, isSameActor, type Operation, type Phase } from '../operation.js';
import { type Call, DROPPED, type Result } from './call.js';
import { checkCallError } from './errors.js';
import type { Role } from './repeats.js';

/** How a call reaches its server, and its answer the caller. */
export interface Transport<R extends Result = Result> {
  readonly isConnected: boolean;
  /** Set on a connection of the test's, which no fault may break or block. */
  readonly isBorrowed: boolean;
  /** Whether the server is at work on it, and the caller is waiting. */
  readonly isAwaited: boolean;
  readonly site: Site | undefined;
  /** `applied` gets nothing where no answer came. */
  apply(applied: (result: R | undefined) => void): void;
  /** Makes an error's answer. `real` is the server's, where it has applied the call. */
  refuse(failure: Failure, real: R | undefined, then: (result: R | undefined) => void): void;
  /** `arrived` is called as the caller hears. */
  respond(result: R | undefined, arrived: () => void): void;
  disconnect(): void;
  /** It will never be applied or answered. */
  drop(): void;
}

/** A simulated process's call to a server other than Kafka. */
export class CallOperation implements Operation<Result> {
  readonly server = undefined;
  readonly isLookup = false;
  readonly isCall = true;
  readonly sender: Actor;
  readonly isRoutine: boolean;
  readonly mayBeWork: boolean;
  /** Set once it is known that its answer told the process something. */
  isNews = false;

  constructor(
    readonly call: Call,
    readonly owner: Caller,
    role: Role,
    readonly transport: Transport,
    readonly endpoint: string,
  ) {
    this.sender = { process: owner.name };
    this.isRoutine = role !== 'work';
    this.mayBeWork = role === 'assumed';
  }

  get protocol(): string {
    return this.call.protocol;
  }

  get name(): string {
    return `${this.call.protocol}.${this.call.verb}`;
  }

  get label(): string {
    return this.call.label;
  }

  get shape(): string {
    return this.call.statement ?? this.call.label;
  }

  get site(): Site | undefined {
    return this.transport.site;
  }

  get description(): string {
    return `${this.label} from ${this.owner.name}`;
  }

  get writes(): boolean {
    return this.call.writes;
  }

  get expectsAnswer(): boolean {
    return true;
  }

  get isConnected(): boolean {
    return this.transport.isConnected;
  }

  get isFragile(): boolean {
    return this.transport.isBorrowed;
  }

  madeProgress(result: Result | undefined): boolean {
    return result !== undefined && !result.isRetried && (!this.isRoutine || this.isNews);
  }

  isObservable(phase: Phase): boolean {
    return phase === 'before' || this.isConnected;
  }

  survivesCrash(actor: Actor): boolean {
    return !isSameActor(actor, this.sender);
  }

  transientErrors(phase: Phase): readonly Failure['error'][] {
    const errors = this.call.transientErrors(phase);
    return phase === 'before' && !this.isFragile ? [...errors, DROPPED] : errors;
  }

  seenCalls(): readonly object[] {
    return this.call.seen();
  }

  drop(): void {
    this.transport.drop();
  }

  checkFailure({ error }: Failure): void {
    checkCallError(this.call.protocol, error);
  }

  fail(failure: Failure, { channel, answer }: Interception<Operation<Result>, Result>): void {
    if (failure.error === DROPPED) channel.disconnect('the connection dropped');
    else this.transport.refuse(failure, answer, (result) => channel.respond(result));
  }
}
