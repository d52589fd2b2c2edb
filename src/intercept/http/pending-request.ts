import type { Caller, PendingRequest, ResponseHead } from '../../sim/net/call-tap.js';
import { callSite } from '../../sim/node/call-sites.js';
import { Awaited } from '../../sim/processes/awaited.js';
import type { Call, Result } from '../calls/call.js';
import { PATIENCE_MS } from '../calls/call-queue.js';
import { type Gateway, gatewayOf } from '../calls/gateway.js';
import type { Transport } from '../calls/operation.js';
import type { Failure } from '../operation.js';
import { httpCall, httpResult } from './call.js';
import { errorResponse } from './errors.js';

interface Response extends Result {
  deliver(): void;
}

/** Takes a request that has no connection of its own, a stream of HTTP/2 or one that nock answers, through the pipeline. */
export function runPendingRequest(request: PendingRequest, caller: Caller): void {
  const gateway = gatewayOf(caller);
  const call = httpCall(request, () => request.body);
  const transport = new RequestTransport(request, call, caller, gateway);
  const at = { kind: 'HTTP server', address: request.host };
  gateway.host.clock.defer(() => gateway.host.act(() => gateway.run(call, caller, at, transport)));
}

class RequestTransport implements Transport<Response> {
  readonly isBorrowed = false;
  readonly site = callSite();
  private readonly awaited: Awaited;

  constructor(
    private readonly request: PendingRequest,
    private readonly call: Call,
    private readonly caller: Caller,
    private readonly gateway: Gateway,
  ) {
    this.awaited = new Awaited(caller);
  }

  get isConnected(): boolean {
    return this.caller.isAlive && this.request.isOpen;
  }

  /** A stream that stays open may be a subscription, which is meant never to end. */
  get isAwaited(): boolean {
    return this.request.isRealWork && this.isConnected && !this.awaited.isResident;
  }

  apply(applied: (response: Response | undefined) => void): void {
    const { request, caller, gateway } = this;
    const conclude = (head: ResponseHead | undefined) => () =>
      applied(head && { ...httpResult(head), deliver: () => request.deliver() });
    const run = () => request.send().then(conclude);
    if (!request.isRealWork) return void run().then(gateway.host.act, gateway.host.fail);
    const isActive = () => this.isAwaited;
    const name = `the answer to ${this.call.label}`;
    const hold = {
      owner: { name: caller.name },
      kind: request.isWhole ? 'work' : 'uncertain',
      name,
      isActive,
    } as const;
    gateway.queue.add({ hold, patienceMs: PATIENCE_MS.other, run });
  }

  refuse(failure: Failure, _real: Response | undefined, then: (response: Response) => void): void {
    const { status, headers, body } = errorResponse(failure);
    then({
      outcome: String(failure.error),
      isError: true,
      deliver: () => this.request.answerWith(status, headers, body),
    });
  }

  respond(response: Response | undefined, arrived: () => void): void {
    this.gateway.host.clock.afterRoundTrip(() => {
      arrived();
      // Without a head it has failed, or has gone on to a real server, and its client has heard that.
      if (response) response.deliver();
      else this.request.deliver();
    });
  }

  disconnect(): void {
    this.gateway.host.clock.afterRoundTrip(() => this.request.cut());
  }

  drop(): void {}
}
