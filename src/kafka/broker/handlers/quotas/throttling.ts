import { byteQuota } from '../../../cluster/security/quota/byte-quota.js';
import type { Throttle } from '../../../cluster/security/quota/meters.js';
import { type ApiName, createResponse, type Response, type ResponseDraft } from '../../../protocol/apis.js';
import { encodeResponse, SIZE_FIELD_BYTES } from '../../../protocol/frames.js';
import type { RequestContext } from '../../handler.js';

/** Mutes the connection, and gives the field that tells the client for how long. */
export function slowDown(context: Pick<RequestContext<ApiName>, 'mute'>, throttle: Throttle | undefined) {
  if (throttle) context.mute(throttle.ms, throttle.ended);
  return throttle && { throttleTimeMs: throttle.ms };
}

/** The most that a fetch may ask for. With more it would be throttled each time, and never get anything. */
export function fetchableBytes(context: Pick<RequestContext<ApiName>, 'broker' | 'caller'>, maxBytes: number): number {
  return Math.min(maxBytes, byteQuota(context, 'consumer_byte_rate')?.burstBytes ?? maxBytes);
}

/** Charges a consumer for a response. If that takes it over its quota, the response is not to be sent. */
export function chargeForFetch<A extends 'Fetch' | 'ShareFetch'>(
  api: A,
  context: RequestContext<A>,
  draft: () => ResponseDraft<A>,
): Throttle | undefined {
  const quota = byteQuota(context, 'consumer_byte_rate');
  if (!quota) return undefined;
  const pieces = encodeResponse(
    createResponse({ api, version: context.version, correlationId: 0 }, draft()) as Response,
  );
  return quota.chargeUnlessThrottled(pieces.reduce((bytes, { length }) => bytes + length, -SIZE_FIELD_BYTES));
}
