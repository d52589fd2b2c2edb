import { Refusal } from '../../../cluster/controller/refusal.js';
import type { Handler } from '../../handler.js';
import { advertisedControllerId, clusterOperations } from './descriptions.js';

const BROKERS = 1;
const CONTROLLERS = 2;

export const describeCluster: Handler<'DescribeCluster'> = (request, context) => {
  const { broker } = context;
  if (request.endpointType !== BROKERS) {
    const error = request.endpointType === CONTROLLERS ? 'MISMATCHED_ENDPOINT_TYPE' : 'UNSUPPORTED_ENDPOINT_TYPE';
    context.respond({
      ...new Refusal(error, `A broker describes endpoints of type ${BROKERS}, not ${request.endpointType}.`),
    });
    return;
  }
  context.respond({
    clusterId: broker.clusterId,
    controllerId: advertisedControllerId(broker),
    brokers: broker.metadata
      .brokers()
      .filter(({ fenced }) => request.includeFencedBrokers || !fenced)
      .map(({ id, rack, fenced }) => ({ brokerId: id, ...context.addressOf(id), rack, isFenced: fenced })),
    ...(request.includeClusterAuthorizedOperations && { clusterAuthorizedOperations: clusterOperations(context) }),
  });
};
