import type { Timer } from '../../../base/clock.js';
import type { BrokerNode } from '../../cluster/broker-node.js';
import type { SaslMechanism, Security } from '../../cluster/security/listeners.js';
import type { Authenticator, Identity } from '../../cluster/security/sasl/authenticator.js';
import { validateToken } from '../../cluster/security/sasl/bearer-tokens.js';
import { oauthBearerAuthenticator } from '../../cluster/security/sasl/oauthbearer.js';
import { plainAuthenticator } from '../../cluster/security/sasl/plain.js';
import { scramAuthenticator } from '../../cluster/security/sasl/scram.js';
import { createResponse, type Request, type Response } from '../../protocol/apis.js';
import { Errors } from '../../protocol/error-codes.js';
import { SIZE_FIELD_BYTES } from '../../protocol/frames.js';

const MIN_REAUTHENTICATION_INTERVAL_MS = 1000;

type Done = (response: Response) => void;

/** What a session needs of its connection. */
export interface SessionHost {
  readonly broker: BrokerNode;
  readonly mechanisms: readonly SaslMechanism[];
  /** The time as the client knows it. */
  now(): number;
  readonly security: Security;
  /** A timer on the client's own time, which ends with the connection. */
  after(delayMs: number, fire: () => void): Timer;
  /** Closes the connection, after its last words. */
  refuse(reason: string, lastWords?: () => void): void;
}

/** A connection's way through SASL: versions, handshake, messages, and again before its session expires. */
export class SaslSession {
  identity: Identity | undefined;
  /** After a handshake of version 0, messages come bare, without a request around them. */
  private state: 'versions' | 'handshake' | 'messages' | 'bare messages' | 'wrong mechanism' | 'complete' = 'versions';
  private mechanism: SaslMechanism | undefined;
  private authenticator: Authenticator | undefined;
  private expiry: Timer | undefined;
  private rejection: string | undefined;
  private isExpired = false;
  private tooSoon: Timer | undefined;

  constructor(private readonly host: SessionHost) {}

  get takesBareMessages(): boolean {
    return this.state === 'bare messages';
  }

  get takesApiVersions(): boolean {
    return this.state === 'versions' || (this.state === 'complete' && !this.isExpired);
  }

  /** A client may ask again only if it was refused. */
  versionsAnswered(): void {
    if (this.state === 'versions') this.state = 'handshake';
  }

  /** Deals with a request, or returns false to have it served. */
  intercept(request: Request, sizeBytes: number, done: Done): boolean {
    const { host, state } = this;
    if (state === 'complete') {
      if (request.api === 'SaslHandshake' && this.expiry && !this.tooSoon) this.reauthenticate(request, done);
      else if (this.isExpired) host.refuse('its SASL session has expired');
      else return false;
    } else if (this.isTooLarge(sizeBytes)) this.fail('a request is over sasl.server.max.receive.size');
    else if (state === 'wrong mechanism') this.fail('the mechanism must stay the same');
    else if (state === 'bare messages') this.fail('after SaslHandshake version 0, messages must come bare');
    else if (state === 'messages') this.authenticate(request, done);
    else if (request.api === 'SaslHandshake') this.shakeHands(request, done);
    else if (request.api === 'ApiVersions' && state === 'versions') return false;
    else host.refuse(`${request.api} came before authentication, and this listener needs SASL`);
    return true;
  }

  bareMessage(frame: Buffer, done: (frame: Buffer) => void): void {
    const message = frame.subarray(SIZE_FIELD_BYTES);
    const outcome = this.isTooLarge(message.length) ? { failure: 'a message is too large' } : this.step(message);
    if ('failure' in outcome) {
      this.fail(outcome.failure);
      return;
    }
    const size = Buffer.alloc(SIZE_FIELD_BYTES);
    size.writeInt32BE(outcome.authBytes.length);
    done(Buffer.concat([size, outcome.authBytes]));
  }

  private reauthenticate(request: Request<'SaslHandshake'>, done: Done): void {
    const { mechanism, host } = this;
    this.tooSoon = host.after(MIN_REAUTHENTICATION_INTERVAL_MS, () => {
      this.tooSoon = undefined;
    });
    if (!host.mechanisms.some((enabled) => enabled === request.body.mechanism)) {
      host.refuse('it asked to authenticate again with a mechanism that is not enabled');
      return;
    }
    this.shakeHands(request, (response) => {
      if (this.mechanism !== mechanism) this.state = 'wrong mechanism';
      done(response);
    });
  }

  private shakeHands(request: Request<'SaslHandshake'>, done: Done): void {
    const { mechanisms } = this.host;
    const answer = (errorCode: number) => done(createResponse(request, { errorCode, mechanisms: [...mechanisms] }));
    this.mechanism = mechanisms.find((enabled) => enabled === request.body.mechanism);
    if (!this.mechanism) {
      this.fail(`the listener has only ${mechanisms.join(', ')}`, () => answer(Errors.UNSUPPORTED_SASL_MECHANISM));
      return;
    }
    this.authenticator = authenticatorFor(this.mechanism, this.host);
    this.state = request.version === 0 ? 'bare messages' : 'messages';
    answer(Errors.NONE);
  }

  private authenticate(request: Request, done: Done): void {
    if (request.api !== 'SaslAuthenticate') {
      const answer = illegalState(request);
      this.fail(`${request.api} came in place of SaslAuthenticate`, answer && (() => done(answer)));
      return;
    }
    const outcome = this.step(request.body.authBytes);
    if ('failure' in outcome) {
      const refusal = { errorCode: Errors.SASL_AUTHENTICATION_FAILED, errorMessage: outcome.failure };
      this.fail(outcome.failure, () => done(createResponse(request, refusal)));
    } else done(createResponse(request, outcome));
  }

  private step(message: Buffer): { authBytes: Buffer; sessionLifetimeMs: number } | { failure: string } {
    const step = (this.authenticator as Authenticator)(message.toString());
    if ('failure' in step) {
      const phase = this.identity ? 're-authentication' : 'authentication';
      const general = `Authentication failed during ${phase} due to invalid credentials with SASL mechanism`;
      return { failure: step.failure ?? `${general} ${this.mechanism}` };
    }
    const { identity, reply } = step;
    this.rejection = step.rejection;
    if (identity && this.identity && identity.principal !== this.identity.principal) {
      return { failure: `The connection belongs to ${this.identity.principal}, and not to ${identity.principal}` };
    }
    return { authBytes: Buffer.from(reply), sessionLifetimeMs: identity ? this.begin(identity) : 0 };
  }

  /** Gives the session's lifetime, where 0 also stands for no limit. */
  private begin(identity: Identity): number {
    const maxMs = this.host.broker.config.get('connections.max.reauth.ms');
    const lifetimeMs = Math.min(maxMs > 0 ? maxMs : Infinity, identity.validForMs ?? Infinity);
    this.identity = identity;
    this.state = 'complete';
    this.isExpired = lifetimeMs <= 0;
    this.expiry?.cancel();
    this.expiry = undefined;
    if (lifetimeMs === Infinity) return 0;
    // Kafka closes an expired connection only when the next request comes.
    this.expiry = this.host.after(Math.max(0, lifetimeMs), () => {
      this.isExpired = true;
    });
    return Math.min(Math.max(0, lifetimeMs), Number.MAX_SAFE_INTEGER);
  }

  private isTooLarge(sizeBytes: number): boolean {
    return sizeBytes > this.host.broker.config.get('sasl.server.max.receive.size');
  }

  private fail(why: string, lastWords?: () => void): void {
    const delayMs = this.host.broker.config.get('connection.failed.authentication.delay.ms');
    this.host.after(delayMs, () => this.host.refuse(`SASL failed: ${this.rejection ?? why}`, lastWords));
  }
}

function authenticatorFor(mechanism: SaslMechanism, { broker, security, now }: SessionHost): Authenticator {
  if (mechanism === 'PLAIN') return plainAuthenticator(security.users);
  if (mechanism !== 'OAUTHBEARER') return scramAuthenticator(mechanism, broker);
  return oauthBearerAuthenticator((token) => validateToken(token, now(), broker.config, security.tokens ?? {}));
}

/** None where the response has no error code of its own. */
function illegalState(request: Request): Response | undefined {
  const errorCode = Errors.ILLEGAL_SASL_STATE;
  const topics = request.api === 'Metadata' && request.body.topics?.map((topic) => ({ ...topic, errorCode }));
  if (!topics && !('errorCode' in createResponse(request, {}).body)) return undefined;
  return createResponse(request, { errorCode, ...(topics && { topics }) }) as Response;
}
