import type { Timer } from '../../base/clock.js';
import type { Caller } from '../../sim/net/call-tap.js';
import type { Login } from '../../sim/net/firewall.js';
import type { Failure } from '../operation.js';
import type { Call, Result } from './call.js';
import type { Server } from './server.js';

/** One request of a client's, or of the harness's own. */
export interface Request {
  readonly bytes: Buffer;
  /** Absent for what only sets a connection up or keeps it going. */
  readonly call?: Call | undefined;
  /** Set where it must be sent before the client's write returns, since TLS starts then. */
  readonly isUrgent?: boolean;
}

export interface Answer extends Result {
  readonly bytes: Buffer;
}

/** Whether a request gets an answer. `possible` is for a protocol that is not known. */
export type Expectation = 'owed' | 'possible' | 'none';

/** What a protocol makes of the bytes that it is given, and its way to the server. */
export interface Line {
  readonly isFree: boolean;
  /** Resolves once the server has closed its end. */
  readonly closing: Promise<void>;
  /** Set where the server is a simulated process. */
  readonly isLocal: boolean;
  requested(request: Request): void;
  /** More of the last request, such as a body. */
  continued(bytes: Buffer): void;
  answered(answer: Answer): void;
  /** What the client must hear before the server will answer. */
  interim(bytes: Buffer): void;
  unasked(bytes: Buffer): void;
  /** Sends a request of the harness's own, of which the client hears nothing. Gives nothing once the connection is closed. */
  ask(request: Request): Promise<Answer | undefined>;
  /** Opens another line to the same server, for the harness alone. */
  openAnother<P extends Protocol>(create: (line: Line) => P): { readonly protocol: P; close(): void };
}

/** A client's request, from when it may be applied until it has its answer. */
export interface Visit {
  readonly caller: Caller;
  readonly server: Server;
  /** False once nobody waits for the answer. */
  readonly isWanted: boolean;
  /** What the connection is to log in with, whatever its client gives. */
  readonly login: Login | undefined;
  /** Sends it as it is, or as these bytes. */
  pass(bytes?: Buffer): Promise<Answer | undefined>;
  /** The answer waits for something else to happen, so the run goes on. At real speed, if real time may bring it. */
  park(mayEndBy?: 'timeout' | 'outsider'): void;
  /** The server is at work on it again. */
  unpark(): void;
  /** A timer on the cluster's clock, whose task may use the line. */
  after(delayMs: number, task: () => Promise<void>): Timer;
}

/** One connection's protocol. `sent` and `received` throw a RangeError for bytes that are not its own. */
export interface Protocol {
  /** The kind of its server, such as "PostgreSQL". */
  readonly serverKind: string;
  /** Set where the server keeps state for the connection, which ends only once it has noticed the close. */
  readonly hasSession?: boolean;
  /** Whether one of Node's own pools may hand the connection to another process between calls. */
  readonly isPooled?: boolean;
  /** Whether the server may speak unasked. */
  readonly mayPush?: boolean;
  /** Set while more may be on its way after an answer: `streaming` until an end that shows, `lapsing` where none does. */
  readonly tail?: 'streaming' | 'lapsing' | undefined;
  sent(bytes: Buffer): void;
  received(bytes: Buffer): void;
  /** The request is about to go to the server. */
  expect(request: Request): Expectation;
  /** What it has been given and has not passed on, for when it gives up or the connection ends. */
  rest(direction: 'sent' | 'received'): Buffer;
  /** Applies a client's request, where that takes more than passing it on. */
  apply?(request: Request, visit: Visit): Promise<Answer | undefined>;
  /** Something has changed on the server. Resolves once all that this means for the connection has arrived, with true if that may have changed more. */
  settle?(): Promise<boolean> | undefined;
  /** The server has closed its end. */
  serverEnded?(): void;
  /** Leaves the server as this error would, and gives the answer. `real` is the server's, where it has applied it. */
  fail?(request: Request, failure: Failure, real: Answer | undefined): Promise<Answer | undefined>;
  /** Undoes what a dead process has left open on a connection that lives on. */
  abandon?(): Promise<unknown>;
  /** What such a connection answers a dead process with. */
  readonly abandonedError?: Failure['error'];
  /** The client will read no more, or the connection has ended. */
  close?(): void;
}
