import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { Action } from '../../../cluster/security/acl/acl.js';
import type { ApiName, ResponseDraft } from '../../../protocol/apis.js';
import type { RequestContext } from '../../handler.js';

const TIMED_OUT = new Refusal('REQUEST_TIMED_OUT', 'The broker could not reach an active controller in time.');

export const ACCEPTED = { errorCode: 0, errorMessage: null };

/** Has the controller answer a request. `refuse` builds the response for when it cannot be reached. */
export function forward<A extends ApiName>(
  context: RequestContext<A>,
  answer: (controller: Controller) => ResponseDraft<A>,
  refuse: (refusal: Refusal) => ResponseDraft<A>,
): void {
  context.broker.controller.forward(context.caller.owner, answer, (response) => {
    context.respond(response ?? refuse(TIMED_OUT));
  });
}

/** As `forward`, for a request with a timeout of its own. The controller drops one whose time is up as it arrives. */
export function forwardWithin<A extends ApiName>(
  timeoutMs: number,
  context: RequestContext<A>,
  answer: (controller: Controller) => ResponseDraft<A>,
  refuse: (refusal: Refusal) => ResponseDraft<A>,
): void {
  const expired = expiry(timeoutMs);
  forward(context, expired ? () => refuse(expired) : answer, refuse);
}

/** As `forwardWithin`, for a request that takes a permission on the cluster, which is checked before its timeout. */
export function forwardIfAllowed<A extends ApiName>(
  { action, timeoutMs }: { action: Action; timeoutMs?: number },
  context: RequestContext<A>,
  answer: (controller: Controller) => ResponseDraft<A>,
  refuse: (refusal: Refusal) => ResponseDraft<A>,
): void {
  forward(
    context,
    (controller) => {
      const refusal = denial(atController(controller, context), action, CLUSTER) ?? expiry(timeoutMs);
      return refusal ? refuse(refusal) : answer(controller);
    },
    refuse,
  );
}

function expiry(timeoutMs: number | undefined): Refusal | undefined {
  if (timeoutMs === undefined || timeoutMs > 0) return undefined;
  return new Refusal('REQUEST_TIMED_OUT', `The timeout must be positive, not ${timeoutMs}.`);
}

/** Each distinct item, and whether the request has it more than once. */
export function withRepeats<T>(items: readonly T[], keyOf: (item: T) => string): { item: T; repeated: boolean }[] {
  const distinct = new Map<string, { item: T; repeated: boolean }>();
  for (const item of items) distinct.set(keyOf(item), { item, repeated: distinct.has(keyOf(item)) });
  return [...distinct.values()];
}

export const REPEATED_TOPIC = new Refusal('INVALID_REQUEST', 'The request names this topic more than once.');
