import type { Owner } from '../base/clock.js';
import type { Site } from '../sim/node/call-sites.js';

/**
 * - `before`: the request has been sent, and not applied.
 * - `after`: it has been applied, and the sender has not heard.
 * - `answered`: the sender has heard, and has done all that it can without another operation or time.
 */
export type Phase = 'before' | 'after' | 'answered';

/** Something that takes part in an operation, and can crash. */
export type Actor = { readonly process: string } | { readonly broker: number };

/** An error to answer with. */
export interface Failure {
  /** As its protocol writes it, such as 'NOT_COORDINATOR' or 503. */
  readonly error: string | number;
  readonly message?: string | undefined;
  /** Which parts of the request fail, where they can fail alone. By default, all that it names. */
  readonly scope?: object;
}

/** A request and its answer, in any protocol. Each protocol's adapter implements it, and nothing else reads the wire. */
export interface Operation<Answer = unknown> {
  readonly protocol: string;
  /** Its kind within the protocol, such as "Produce". */
  readonly name: string;
  /** As its sender would say it, such as "Produce to invoices". */
  readonly label: string;
  /** The same for operations that differ only in their values. Its label, by default. */
  readonly shape?: string;
  /** With both of its ends, such as "Produce from billing to broker 1". */
  readonly description: string;
  readonly sender: Actor | undefined;
  readonly server: Actor | undefined;
  /** Tells the server that it goes to from any other. */
  readonly endpoint?: string;
  /** Where the app made it, while call sites are being traced. */
  readonly site?: Site | undefined;
  /** Whose time a delay runs in. */
  readonly owner: Owner | undefined;
  /** Whether applying it may change what the server holds. */
  readonly writes: boolean;
  /** It only keeps a client going, as a handshake, a heartbeat or a poll does. */
  readonly isRoutine: boolean;
  /** Set where it is only taken for routine, since it has come so often. */
  readonly mayBeWork?: boolean;
  /** It only finds a server, and so says little about how far its sender has come. */
  readonly isLookup: boolean;
  readonly expectsAnswer: boolean;
  /** Set where it goes to something other than Kafka. */
  readonly isCall?: boolean;
  /** Set where blocking it or breaking its connection would strike the test too. */
  readonly isFragile?: boolean;
  /** Whether an answer would still reach the sender. */
  readonly isConnected: boolean;
  /** False for a refusal, and for an answer that brings no news. */
  madeProgress(answer: Answer | undefined): boolean;
  /** Whether anyone could still notice it going on from this phase. */
  isObservable(phase: Phase): boolean;
  /** Whether it goes on from this phase once `actor` has crashed. */
  survivesCrash(actor: Actor, phase: Phase): boolean;
  /** What a healthy server may answer in this phase, and an app must therefore survive. */
  transientErrors(phase: Phase): readonly Failure['error'][];
  /** What a rule on calls sees: one, or each of those that it applies together. */
  seenCalls?(): readonly object[];
  /** It will never go on. */
  drop?(): void;
  /** Throws where it cannot carry this failure. */
  checkFailure(failure: Failure): void;
  fail(failure: Failure, at: Interception<Operation<Answer>, Answer>): void;
}

/** The two directions in which an operation can be sent on, and its connection. */
export interface Channel<Request, Answer> {
  /** Has the server apply a request: the one that came, or a part of it. It works after the sender has hung up. */
  forward(request: Request, applied: (answer: Answer | undefined) => void): void;
  /** Ends the operation with an answer, or with none where none is due. */
  respond(answer: Answer | undefined): void;
  /** Closes the connection, and discards the requests that wait behind this one. */
  disconnect(reason: string): void;
}

/** An operation that has stopped at an interceptor. It waits until it is told to proceed, or is ended by its channel. */
export interface Interception<O = Operation, Answer = unknown> {
  readonly phase: Phase;
  readonly operation: O;
  /** Absent before it is applied. */
  readonly answer: Answer | undefined;
  readonly channel: Channel<O, Answer>;
  proceed(): void;
}

export function isSameActor(a: Actor, b: Actor | undefined): boolean {
  if (b === undefined) return false;
  return 'process' in a ? 'process' in b && a.process === b.process : 'broker' in b && a.broker === b.broker;
}

/** The name of the process that sent it, if one did. */
export function processOf({ sender }: Pick<Operation, 'sender'>): string | undefined {
  return sender && 'process' in sender ? sender.process : undefined;
}
