import type { Socket } from 'node:net';
import { expectsResponse, type Request, type Response } from '../../kafka/protocol/apis.js';
import { Errors, MalformedError } from '../../kafka/protocol/error-codes.js';
import { decodeResponse, encodeRequest } from '../../kafka/protocol/frames.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import { rewriteAddresses } from './advertised-addresses.js';
import type { Peer, Upstream } from './backend.js';
import { FrameSplitter } from './frame-splitter.js';
import { dial, type Route } from './route.js';

const MAX_RESPONSE_BYTES = 2 ** 30;

/** A connection to a real broker. */
export class ProxyUpstream implements Upstream {
  private readonly socket: Socket;
  private readonly splitter = new FrameSplitter(MAX_RESPONSE_BYTES);
  private awaitFrame: ((frame: Buffer) => void) | undefined;
  private answersToSkip: number;
  private isClosed = false;

  constructor(
    route: Route,
    /** Without `addressOf`, answers keep the brokers' own addresses. */
    private readonly peer: Pick<Peer, 'closed'> & Partial<Pick<Peer, 'addressOf'>>,
  ) {
    const { socket, answersToSkip } = outsideProcesses(() => dial(route));
    this.socket = socket;
    this.answersToSkip = answersToSkip;
    this.socket.on('data', (chunk) => this.receive(chunk));
    this.socket.on('error', (error: NodeJS.ErrnoException & { reason?: string }) =>
      this.lose(error.reason ?? (error.message || String(error.code))),
    );
    this.socket.on('close', () => this.lose('the broker closed the connection'));
  }

  send(request: Request, frame: Buffer | undefined, done: (response: Response | undefined) => void): void {
    this.write(frame ?? encodeRequest(request));
    if (!expectsResponse(request)) {
      done(undefined);
      return;
    }
    this.awaitFrame = (answer) => {
      const response = this.decode(request, answer);
      if (response) done(response);
    };
  }

  sendUnreadable(bytes: Buffer, done: (frame: Buffer) => void): void {
    this.awaitFrame = done;
    this.write(bytes);
  }

  close(): void {
    this.isClosed = true;
    // An acks=0 produce may still be on its way out.
    outsideProcesses(() => (this.awaitFrame ? this.socket.destroy() : this.socket.destroySoon()));
    this.socket.unref();
  }

  private write(bytes: Buffer): void {
    outsideProcesses(() => this.socket.write(bytes));
  }

  private receive(chunk: Buffer): void {
    this.splitter.push(chunk);
    while (this.answersToSkip > 0 && this.splitter.next()) this.answersToSkip--;
    const frame = this.splitter.next();
    const take = this.awaitFrame;
    if (!frame || this.isClosed) return;
    this.awaitFrame = undefined;
    if (take) take(frame);
    else this.lose('the broker answered a request that was not sent');
  }

  private decode({ api, version }: Request, frame: Buffer): Response | undefined {
    try {
      const response = decodeResponse(api, versionOfAnswer(api, version, frame), frame);
      if (this.peer.addressOf) rewriteAddresses(response, this.peer.addressOf);
      return response;
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.lose(`its answer is not a Kafka ${api} response (${error.message})`);
      return undefined;
    }
  }

  private lose(reason: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.socket.destroy();
    this.peer.closed(reason);
  }
}

/** A broker that does not know a version of ApiVersions says so in version 0. */
function versionOfAnswer(api: Request['api'], version: number, frame: Buffer): number {
  if (api !== 'ApiVersions') return version;
  const errorCodeAt = 8;
  const isRefusal = frame.length >= errorCodeAt + 2 && frame.readInt16BE(errorCodeAt) === Errors.UNSUPPORTED_VERSION;
  return isRefusal ? 0 : version;
}
