import { inspect } from 'node:util';
import type { Owner } from '../../base/clock.js';
import { InvalidOptionError } from '../../base/errors.js';
import { describeRequest } from '../../history/describe-request.js';
import { isIdle } from '../../history/idle.js';
import { errorCodesIn } from '../../history/parts.js';
import type { Link } from '../../history/traffic.js';
import { type ApiName, expectsResponse, type Request, type Response } from '../../kafka/protocol/apis.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import { siteOfBytes } from '../../sim/node/call-sites.js';
import { type Actor, type Interception, isSameActor, type Operation, type Phase } from '../operation.js';
import { checkErrorName } from './failing/check-error.js';
import { type Failure, failureObstacle } from './failing/error-answer.js';
import { failRequest, failResponse, type KafkaChannel } from './failing/fail.js';
import type { FetchSessions } from './parts/fetch-sessions.js';
import { type Part, partsOf, type Scope, type TopicNames } from './parts/parts.js';
import { TRANSIENT_ERRORS } from './transient-errors.js';

/** Any other API counts as a write, so that a new one is never taken for harmless. */
const READS =
  /^(Describe|List|Get|Sasl|Read)|Describe$|^(ApiVersions|Metadata|FindCoordinator|Fetch|OffsetFetch|OffsetForLeaderEpoch)$/;

export type KafkaInterception = Interception<KafkaOperation, Response>;

interface KafkaFailure {
  readonly error: ErrorName;
  readonly scope?: Scope;
}

/** A client's request to a broker. */
export class KafkaOperation implements Operation<Response> {
  readonly protocol = 'kafka';
  readonly site = siteOfBytes();

  constructor(
    readonly link: Link,
    readonly request: Request,
    private readonly sessions: FetchSessions,
  ) {}

  get topicNames(): TopicNames {
    return this.sessions.topicNames;
  }

  get name(): ApiName {
    return this.request.api;
  }

  get label(): string {
    return describeRequest(this.request, this.topicNames);
  }

  get description(): string {
    const { link, request } = this;
    const sender = link.process ?? (request.clientId ? `client ${inspect(request.clientId)}` : 'a client');
    return `${request.api} from ${sender} to broker ${link.broker}`;
  }

  get sender(): Actor | undefined {
    return this.link.process === undefined ? undefined : { process: this.link.process };
  }

  get server(): Actor {
    return { broker: this.link.broker };
  }

  get endpoint(): string {
    return `broker ${this.link.broker}`;
  }

  get owner(): Owner {
    return this.link.owner;
  }

  get writes(): boolean {
    return !READS.test(this.name);
  }

  get isRoutine(): boolean {
    return isIdle(this.request);
  }

  get isLookup(): boolean {
    return this.name === 'Metadata' || this.name === 'FindCoordinator';
  }

  get expectsAnswer(): boolean {
    return expectsResponse(this.request);
  }

  get isConnected(): boolean {
    return this.link.isOpen;
  }

  /** All that it asks for, which for an incremental fetch is more than it names. */
  parts(): readonly Part[] {
    return this.sessions.partsOf(this.link, this.request);
  }

  madeProgress(response: Response | undefined): boolean {
    // Only a Produce can succeed in silence. Any other request without a response was dropped.
    if (response === undefined && this.name !== 'Produce') return false;
    if (this.name.endsWith('Heartbeat') && this.isRoutine) return false;
    return !isIdle(this.request, response) && errorCodesIn(response).length === 0;
  }

  /** A request still lands after its sender has gone. */
  isObservable(phase: Phase): boolean {
    return phase === 'before' || this.link.isOpen;
  }

  /** A response still arrives if both of its ends are alive. A request is never applied. */
  survivesCrash(actor: Actor, phase: Phase): boolean {
    return phase !== 'before' && !isSameActor(actor, this.sender) && !isSameActor(actor, this.server);
  }

  transientErrors(phase: Phase): readonly ErrorName[] {
    return (this.expectsAnswer && TRANSIENT_ERRORS[this.name]?.[phase]) || [];
  }

  /** Why its response has no place for this failure. */
  obstacleTo(failure: KafkaFailure): string | undefined {
    return failureObstacle(this.request, this.resolve(failure));
  }

  checkFailure(failure: KafkaFailure): void {
    checkErrorName(failure.error);
    const obstacle = this.obstacleTo(failure);
    if (obstacle) throw new InvalidOptionError('fail', `${this.description} cannot be failed: ${obstacle}`);
  }

  fail(failure: KafkaFailure, { phase, answer, channel }: KafkaInterception): void {
    const requests: KafkaChannel = {
      ...channel,
      forward: (rest, applied) => channel.forward(new KafkaOperation(this.link, rest, this.sessions), applied),
    };
    if (phase === 'before') failRequest(this.request, requests, this.resolve(failure));
    else failResponse(this.request, answer, requests, this.resolve(failure));
  }

  private resolve({ error, scope }: KafkaFailure): Failure {
    const { request, topicNames } = this;
    return { error, scope: scope ?? {}, parts: scope ? this.parts() : partsOf(request, topicNames), topicNames };
  }
}

export function isKafka(at: Interception): at is KafkaInterception {
  return at.operation instanceof KafkaOperation;
}
