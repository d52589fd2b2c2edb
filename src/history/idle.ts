import type { Request, Response } from '../kafka/protocol/apis.js';
import { Errors } from '../kafka/protocol/error-codes.js';

/**
 * Whether an exchange only keeps a client going: a handshake, a heartbeat that brings no news, or an empty fetch.
 * Without a response it judges the request alone, by which every poll and heartbeat is idle.
 */
export function isIdle(request: Request, response?: Response): boolean {
  return isRoutine(request) && !(response && bringsNews(response));
}

function isRoutine(request: Request): boolean {
  switch (request.api) {
    case 'ApiVersions':
    case 'SaslHandshake':
    case 'SaslAuthenticate':
    case 'GetTelemetrySubscriptions':
    case 'PushTelemetry':
    case 'Heartbeat':
    case 'Fetch':
      return true;
    case 'ConsumerGroupHeartbeat':
    case 'ShareGroupHeartbeat':
    case 'StreamsGroupHeartbeat':
      // Epoch 0 joins, and a negative one leaves.
      return request.body.memberEpoch > 0;
    case 'ShareFetch':
      return request.body.topics.every(({ partitions }) =>
        partitions.every(({ acknowledgementBatches }) => acknowledgementBatches.length === 0),
      );
    default:
      return false;
  }
}

function bringsNews(response: Response): boolean {
  switch (response.api) {
    case 'ApiVersions':
      // Clients find the broker's version by asking for one that may be too new.
      return response.body.errorCode !== Errors.NONE && response.body.errorCode !== Errors.UNSUPPORTED_VERSION;
    case 'Fetch':
    case 'ShareFetch':
      return (
        response.body.errorCode !== Errors.NONE ||
        response.body.responses.some(({ partitions }) =>
          partitions.some(({ errorCode, records }) => errorCode !== Errors.NONE || Boolean(records?.length)),
        )
      );
    case 'ConsumerGroupHeartbeat':
    case 'ShareGroupHeartbeat':
      return response.body.errorCode !== Errors.NONE || response.body.assignment !== null;
    case 'StreamsGroupHeartbeat':
      return response.body.errorCode !== Errors.NONE || response.body.activeTasks !== null;
    default:
      return 'errorCode' in response.body && response.body.errorCode !== Errors.NONE;
  }
}
