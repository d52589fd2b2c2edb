import type { Socket } from 'node:net';
import type { Owner } from '../../base/clock.js';
import type { ProcessScope } from '../processes/process-scope.js';
import type { Login } from './firewall.js';

/** A simulated process, as the maker of a call. */
export interface Caller extends ProcessScope, Owner {
  readonly tap: CallTap;
  /** It has records that it is not done with, or is serving a request. */
  readonly hasWorkInHand: boolean;
}

/** A real connection that has been cut open. No byte passes either way unless it is sent on. */
export interface Splice {
  /** Tells its server from others. Known once it is open. */
  readonly address: string;
  /** Set where the other end is a simulated process, which needs the clock to answer. */
  readonly isLocal: boolean;
  /** Set where the test opened it, and it therefore outlives the process that uses it. */
  readonly isBorrowed: boolean;
  /** False once the client has so much unread that it cannot be waiting for more. */
  readonly isRead: boolean;
  /** Whether the client keeps its process alive, and listens for data. */
  readonly isListenedTo: boolean;
  /** Takes the place of the client's own. Never for a connection that another user of this machine could have opened. */
  readonly login?: Login | undefined;
  toServer(bytes: Buffer): void;
  endToServer(): void;
  toClient(bytes: Buffer): void;
  endToClient(error?: Error): void;
  closeServer(): void;
  /** Has the socket's own timeout run on the cluster's clock too, until the client next hears. */
  startTimeout(): void;
  /** Opens a connection of the harness's own to the same server. */
  dialAgain(): Socket;
}

/** What a spliced connection reports to. A caller that is absent is the test. */
export interface SpliceListener {
  /** Whether it is idle, and one of Node's own pools may hand it to another process. */
  readonly isPooled: boolean;
  /** Whether the server may speak at any moment. */
  readonly mayWake: boolean;
  /** It is being dialled, or TLS is starting on it. `opened` follows, unless it fails. */
  opening(caller: Caller, what: string, splice: Splice): void;
  /** `tell` lets the client know. */
  opened(tell: () => void): void;
  sent(bytes: Buffer, caller: Caller | undefined): void;
  clientEnded(): void;
  /** The client has destroyed its socket, or died. True if the server's end is still needed. */
  clientGone(): boolean;
  /** A process that had borrowed it has died. */
  borrowerGone(caller: Caller): void;
  /** False if it should not be given more until the client has read. */
  received(bytes: Buffer): boolean;
  serverEnded(error?: Error): void;
  /** HTTP/2 has taken it over, and its bytes no longer pass here. */
  multiplexed(): void;
}

export interface ResponseHead {
  readonly status: number;
  readonly grpcStatus?: number;
}

/** An HTTP request that never shows as bytes of HTTP/1.1: a stream of HTTP/2, or one that nock answers. */
export interface PendingRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly host: string;
  readonly headers: Readonly<Record<string, string>>;
  /** As much as has been written. */
  readonly body: Buffer;
  /** False where the answer needs the clock: it comes from a simulated process, or from a mock. */
  readonly isRealWork: boolean;
  readonly isMocked: boolean;
  readonly isOpen: boolean;
  /** Whether the client has written all of it. */
  readonly isWhole: boolean;
  /** Resolves once the answer is whole or has become a stream, and to nothing if it fails. The client does not hear yet. */
  send(): Promise<ResponseHead | undefined>;
  /** Lets the client hear what came. */
  deliver(): void;
  /** Answers in the server's place. */
  answerWith(status: number, headers: Readonly<Record<string, string>>, body: string): void;
  /** Breaks its connection. */
  cut(): void;
}

/** Where the calls of one cluster's processes go. */
export interface CallTap {
  listenTo(splice: Splice): SpliceListener;
  request(request: PendingRequest, caller: Caller): void;
  /** Whether a server is one that the cluster provides, whose answers repeat. */
  provides(address: string): boolean;
}

export function connectionReset(): Error {
  return Object.assign(new Error('read ECONNRESET'), { code: 'ECONNRESET', syscall: 'read' });
}
