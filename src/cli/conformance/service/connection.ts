import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Address } from '../../../base/address.js';
import { FrameSplitter } from '../../../intercept/kafka/frame-splitter.js';
import {
  type ApiName,
  apiKey,
  createRequest,
  type Request,
  type RequestDraft,
  type ResponseBody,
  stableVersions,
} from '../../../kafka/protocol/apis.js';
import { Errors, errorName } from '../../../kafka/protocol/error-codes.js';
import { decodeResponse, encodeRequest } from '../../../kafka/protocol/frames.js';
import type { Access, Login } from './access.js';
import { converse } from './sasl.js';

/** Less than what an answer in TLS or HTTP would claim as its size. */
const MAX_RESPONSE_BYTES = 2 ** 28;
const SIGN_IN_TIMEOUT_MS = 15_000;
const CALL_TIMEOUT_MS = 60_000;

/** A connection to a service's broker that has got past TLS and SASL. It takes one call at a time. */
export class Connection {
  private readonly splitter = new FrameSplitter(MAX_RESPONSE_BYTES);
  private newestVersions = new Map<number, number>();
  private failure: Error | undefined;
  private wake = () => {};

  private constructor(private readonly socket: Socket) {
    socket.on('data', this.receive);
    socket.on('error', (error) => this.lose(error));
    let stage = 'encrypted' in socket ? ' during the TLS handshake' : '';
    socket.on('secureConnect', () => {
      stage = '';
    });
    socket.on('end', () => this.lose(new Error(`it closed the connection${stage}`)));
    socket.on('timeout', () => socket.destroy(new Error(`no answer in ${Number(socket.timeout) / 1000} s`)));
  }

  static async open({ host, port }: Address, { tls, login }: Access): Promise<Connection> {
    const servername = isIP(host) ? undefined : host;
    const socket = tls ? connectTls({ host, port, servername, ...tls }) : connect({ host, port });
    const connection = new Connection(socket.setNoDelay());
    try {
      const { apiKeys } = await connection.exchange('ApiVersions', {}, 0, SIGN_IN_TIMEOUT_MS);
      connection.newestVersions = new Map(apiKeys.map((api) => [api.apiKey, api.maxVersion]));
      if (login) await connection.signIn(login);
      return connection;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  /** The newest version that both sides know. -1 if the broker does not offer the API. */
  versionOf(api: ApiName): number {
    return Math.min(stableVersions(api)[1], this.newestVersions.get(apiKey(api)) ?? -1);
  }

  async call<A extends ApiName>(api: A, draft: RequestDraft<A>, timeoutMs = CALL_TIMEOUT_MS): Promise<ResponseBody<A>> {
    if (this.versionOf(api) < 0) throw new Error(`it does not offer ${api}`);
    return this.exchange(api, draft, this.versionOf(api), timeoutMs);
  }

  /** Gives the socket away, for someone else's requests. */
  detach(): Socket {
    return this.socket.off('data', this.receive);
  }

  close(): void {
    this.socket.destroy();
  }

  private async exchange<A extends ApiName>(api: A, draft: RequestDraft<A>, version: number, timeoutMs: number) {
    const request = createRequest(api, draft, { version, clientId: 'kafka-double' });
    this.socket.setTimeout(timeoutMs).write(encodeRequest(request as Request));
    let frame = this.splitter.next();
    for (; !frame; frame = this.splitter.next()) {
      if (this.failure) throw this.failure;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    this.socket.setTimeout(0);
    try {
      return decodeResponse(api, version, frame).body as ResponseBody<A>;
    } catch {
      throw new Error("its answer is not Kafka's");
    }
  }

  private async signIn(login: Login): Promise<void> {
    const { mechanism, password } = login;
    const { errorCode, mechanisms } = await this.call('SaslHandshake', { mechanism }, SIGN_IN_TIMEOUT_MS);
    if (errorCode === Errors.ILLEGAL_SASL_STATE) throw new Error('it asks for no SASL');
    if (errorCode !== Errors.NONE) throw new Error(`it does not take ${mechanism}, but ${mechanisms.join(' or ')}`);
    const conversation = converse(login);
    for (let step = conversation.next(); !step.done; ) {
      const answer = await this.call('SaslAuthenticate', { authBytes: Buffer.from(step.value) }, SIGN_IN_TIMEOUT_MS);
      if (answer.errorCode !== Errors.NONE) {
        const said = (answer.errorMessage ?? errorName(answer.errorCode)).replaceAll(password, '…');
        throw new Error(`it refused the sign-in with ${mechanism} (${said})`);
      }
      step = conversation.next(answer.authBytes.toString());
    }
  }

  private readonly receive = (chunk: Buffer): void => {
    this.splitter.push(chunk);
    this.wake();
  };

  private lose(error: Error): void {
    this.failure ??= error;
    this.wake();
  }
}
