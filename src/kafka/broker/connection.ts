import type { Address } from '../../base/address.js';
import type { Owner, Timer } from '../../base/clock.js';
import type { BrokerNode } from '../cluster/broker-node.js';
import { versionsIn } from '../cluster/releases/release.js';
import { ANONYMOUS, type Arrival, NO_SECURITY, type Security, usesSasl } from '../cluster/security/listeners.js';
import type { Identity } from '../cluster/security/sasl/authenticator.js';
import { type ApiName, createResponse, type Request, type Response, stableVersions } from '../protocol/apis.js';
import { Errors, MalformedError } from '../protocol/error-codes.js';
import { decodeRequest, decodeRequestHeader, encodeResponse, SIZE_FIELD_BYTES } from '../protocol/frames.js';
import { inRange } from '../protocol/tables.js';
import { ANSWER_TOO_LARGE, isTooLarge } from './answer-size.js';
import { SaslSession } from './authentication/sasl-session.js';
import { transportIdentity } from './authentication/transport-identity.js';
import type { ConnectionState, Handler } from './handler.js';
import { unsupportedApiVersions } from './handlers/api-versions.js';
import { handlers } from './handlers/index.js';
import { Muting } from './muting.js';

export interface Client {
  readonly owner: Owner;
  readonly arrival?: Arrival | undefined;
  addressOf(brokerId: number): Address;
  identified?(principal: string): void;
  closed(reason: string): void;
}

/** A broker's end of one connection. It ends with the client, with a bad request, or with the broker. */
export class BrokerConnection {
  private isOpen = true;
  /** A count, since delivering an answer can bring the next request. */
  private unanswered = 0;
  private readonly closeListeners = new Set<() => void>();
  private readonly stopWatching: () => void;
  private readonly state: ConnectionState = {};
  private readonly identity: Identity | undefined;
  private readonly sasl: SaslSession | undefined;
  private readonly muting = new Muting();
  private idleTimer: Timer | undefined;

  constructor(
    private readonly broker: BrokerNode,
    private readonly client: Client,
    security: Security = NO_SECURITY,
  ) {
    this.stopWatching = broker.onShutdown(() => this.refuse('the broker went down'));
    this.identity = transportIdentity(client.arrival, broker.config);
    if (client.arrival && usesSasl(client.arrival.listener)) {
      const { listener, wallClock: now = () => broker.clock.now() } = client.arrival;
      const { mechanisms } = listener;
      this.sasl = new SaslSession({ broker, mechanisms, security, now, after: this.after, refuse: this.refuse });
    }
    this.noteActivity();
  }

  /** `done` gets no response for an acks=0 produce, and is not called if the connection closes first. */
  handle(request: Request, done: (response: Response | undefined) => void, requestBytes = 0): void {
    if (!this.isOpen) return;
    if (this.muting.postpones(() => this.handle(request, done, requestBytes))) return;
    this.noteActivity();
    const { api, version } = request;
    const handler = handlers[api] as Handler<ApiName> | undefined;
    if (!handler || !inRange(version, versionsIn(this.broker.release, api))) {
      this.refuse(`kafka-double does not serve ${api} version ${version}`);
      return;
    }
    if (this.sasl?.intercept(request, requestBytes, done)) return;
    const identity = this.sasl?.identity ?? this.identity;
    if (!identity) {
      this.refuse('no rule of ssl.principal.mapping.rules matches its certificate');
      return;
    }
    const { principal, isDelegated } = identity;
    if (principal !== ANONYMOUS) this.client.identified?.(principal);
    const { owner, arrival } = this.client;
    let isAnswered = false;
    const answer = (response: Response | undefined) => {
      if (isAnswered) throw new Error(`The ${api} handler answered twice`);
      isAnswered = true;
      if (!this.isOpen) return;
      if (response?.api === 'ApiVersions' && response.body.errorCode === Errors.NONE) this.sasl?.versionsAnswered();
      this.noteActivity();
      done(response);
      this.unanswered--;
    };
    this.unanswered++;
    const caller = {
      clientId: request.clientId ?? '',
      clientHost: arrival?.clientHost ?? '/127.0.0.1',
      principal,
      owner,
    };
    handler(request.body, {
      version,
      broker: this.broker,
      caller,
      isHarness: arrival === undefined,
      connection: this.state,
      requestBytes,
      mayManageTokens: !isDelegated && (this.sasl !== undefined || principal !== ANONYMOUS),
      addressOf: this.client.addressOf,
      onDisconnect: this.onDisconnect,
      mute: (forMs, ended) => this.muting.start(this.broker.clock, owner, forMs, ended),
      respond: (body) => (isTooLarge(body) ? this.refuse(ANSWER_TOO_LARGE) : answer(createResponse(request, body))),
      respondWithNothing: () => answer(undefined),
      closeConnection: (reason) => this.refuse(reason),
    });
  }

  /** Of all that a broker cannot read, it answers only a bare SASL message and an ApiVersions that is too new. */
  handleUnreadable(bytes: Buffer, done: (frame: Buffer) => void): void {
    const size = bytes.readInt32BE(0);
    const limit = this.broker.config.get('socket.request.max.bytes');
    if (size !== bytes.length - SIZE_FIELD_BYTES || size > limit) {
      this.refuse(`a frame claims ${size} bytes, and socket.request.max.bytes is ${limit}`);
      return;
    }
    if (this.sasl?.takesBareMessages) {
      this.sasl.bareMessage(bytes, done);
      return;
    }
    try {
      const header = decodeRequestHeader(bytes);
      if (header.api === 'ApiVersions' && !inRange(header.version, stableVersions('ApiVersions'))) {
        if (this.sasl?.takesApiVersions === false) this.refuse('ApiVersions came at the wrong time for SASL');
        else done(Buffer.concat(encodeResponse(unsupportedApiVersions(header.correlationId))));
        return;
      }
      // Decoded again only to learn what is wrong with it.
      decodeRequest(bytes);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.refuse(`malformed request: ${error.message}`);
    }
  }

  /** Returns a function that stops listening. */
  readonly onDisconnect = (listener: () => void): (() => void) => {
    this.closeListeners.add(listener);
    return () => this.closeListeners.delete(listener);
  };

  cutIfWaiting(reason: string): void {
    if (this.unanswered > 0) this.refuse(reason);
  }

  close(): void {
    this.isOpen = false;
    this.stopWatching();
    for (const listener of this.closeListeners) listener();
    this.closeListeners.clear();
  }

  private readonly refuse = (reason: string, lastWords?: () => void): void => {
    if (!this.isOpen) return;
    this.close();
    lastWords?.();
    this.client.closed(reason);
  };

  private readonly after = (delayMs: number, fire: () => void): Timer => {
    const cancel = () => {
      this.closeListeners.delete(cancel);
      timer.cancel();
    };
    const timer = this.broker.clock.deadline({ kind: 'session', delayMs, owners: () => [this.client.owner] }, () => {
      this.closeListeners.delete(cancel);
      fire();
    });
    this.closeListeners.add(cancel);
    return { cancel };
  };

  /** Kafka's default of ten minutes is not applied: a timer for each request would slow every cluster down. */
  private noteActivity(): void {
    const { config } = this.broker;
    if (!this.client.arrival || !('connections.max.idle.ms' in config.settingsFrom('static'))) return;
    const idleMs = config.get('connections.max.idle.ms');
    this.idleTimer?.cancel();
    if (idleMs >= 0) this.idleTimer = this.after(idleMs, () => this.refuse(`it was idle for ${idleMs} ms`));
  }
}
