import type { ClientTraits } from '../../../cluster/config/client-metrics.js';
import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';

// A broker without a metrics reporter does not advertise these two, yet answers them.

const RESERVED_IDS = [ZERO_UUID, 'AAAAAAAAAAAAAAAAAAAAAQ'];
/** zstd, lz4, gzip and snappy, the best first. */
const COMPRESSION_TYPES = [4, 3, 1, 2];

export const getTelemetrySubscriptions: Handler<'GetTelemetrySubscriptions'> = (request, context) => {
  const { config, environment, telemetry } = context.broker;
  const clientInstanceId =
    request.clientInstanceId === ZERO_UUID ? environment.random.kafkaUuid() : request.clientInstanceId;
  const subscription = telemetry.subscribe(clientInstanceId, traitsOf(context));
  if (typeof subscription === 'number') {
    context.respond({ errorCode: subscription });
    return;
  }
  context.respond({
    ...subscription,
    clientInstanceId,
    acceptedCompressionTypes: COMPRESSION_TYPES,
    telemetryMaxBytes: config.get('telemetry.max.bytes'),
    deltaTemporality: true,
  });
};

export const pushTelemetry: Handler<'PushTelemetry'> = (request, context) => {
  const isReserved = RESERVED_IDS.includes(request.clientInstanceId);
  const { telemetry } = context.broker;
  context.respond({ errorCode: isReserved ? Errors.INVALID_REQUEST : telemetry.push(request, traitsOf(context)) });
};

function traitsOf({ caller, connection }: RequestContext<'GetTelemetrySubscriptions' | 'PushTelemetry'>): ClientTraits {
  return {
    client_id: caller.clientId,
    client_source_address: caller.clientHost.replace('/', ''),
    client_software_name: connection.software?.name ?? 'unknown',
    client_software_version: connection.software?.version ?? 'unknown',
  };
}
