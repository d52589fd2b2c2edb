import type { Owner } from '../../base/clock.js';
import { siteOfBytes } from '../../sim/node/call-sites.js';
import type { SeenHttpCall } from '../calls/call.js';
import { type Actor, type Failure, type Interception, isSameActor, type Operation, type Phase } from '../operation.js';
import { SAFE_METHODS } from './call.js';
import { TRANSIENT_STATUSES } from './errors.js';

/** An HTTP request, over whatever transport. Each kind of server says what its errors look like. */
export abstract class HttpOperation<Answer extends { readonly status: number }> implements Operation<Answer> {
  readonly protocol = 'http';
  readonly server = undefined;
  readonly site = siteOfBytes();
  readonly isRoutine = false;
  readonly isLookup = false;
  readonly isCall = true;
  readonly expectsAnswer = true;

  constructor(
    private readonly request: { readonly method: string; readonly path: string; readonly body?: unknown },
    private readonly process: string | undefined,
    readonly owner: Owner,
  ) {}

  /** Throws for an error that this server cannot give. */
  protected abstract errorAnswer(failure: Failure): Answer;

  get name(): string {
    return `http.${this.request.method}`;
  }

  get label(): string {
    return `${this.request.method} ${this.request.path}`;
  }

  get description(): string {
    return this.process === undefined ? this.label : `${this.label} from ${this.process}`;
  }

  get sender(): Actor | undefined {
    return this.process === undefined ? undefined : { process: this.process };
  }

  get writes(): boolean {
    return !SAFE_METHODS.includes(this.request.method);
  }

  get isConnected(): boolean {
    return this.owner.presence !== 'gone';
  }

  madeProgress(answer: Answer | undefined): boolean {
    return answer !== undefined && answer.status < 400;
  }

  isObservable(): boolean {
    return this.isConnected;
  }

  survivesCrash(actor: Actor): boolean {
    return !isSameActor(actor, this.sender);
  }

  transientErrors(phase: Phase): readonly number[] {
    return TRANSIENT_STATUSES[phase];
  }

  seenCalls(): SeenHttpCall[] {
    const { method, path: target, body } = this.request;
    const [path = '', query = ''] = target.split(/\?(.*)/s);
    return [{ method, path, query, host: '', headers: {}, body: JSON.stringify(body) ?? '' }];
  }

  checkFailure(failure: Failure): void {
    this.errorAnswer(failure);
  }

  fail(failure: Failure, { channel }: Interception<Operation<Answer>, Answer>): void {
    if (typeof failure.error === 'string') channel.disconnect('the connection dropped');
    else channel.respond(this.errorAnswer(failure));
  }
}
