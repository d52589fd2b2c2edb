import type { Address } from '../../base/address.js';
import type { Response } from '../../kafka/protocol/apis.js';

interface Endpoint {
  host: string;
  port: number;
}

function endpointsOf(response: Response): [brokerId: number, endpoint: Endpoint][] {
  switch (response.api) {
    case 'Metadata':
      return response.body.brokers.map((broker) => [broker.nodeId, broker]);
    case 'DescribeCluster':
      return response.body.brokers.map((broker) => [broker.brokerId, broker]);
    case 'FindCoordinator':
      return [response.body, ...response.body.coordinators].map((coordinator) => [coordinator.nodeId, coordinator]);
    case 'Produce':
    case 'Fetch':
    case 'ShareFetch':
    case 'ShareAcknowledge':
      return response.body.nodeEndpoints.map((node) => [node.nodeId, node]);
    default:
      return [];
  }
}

/** Points a real broker's answer at the proxy, so that the client comes back through it. */
export function rewriteAddresses(response: Response, addressOf: (brokerId: number) => Address): void {
  for (const [brokerId, endpoint] of endpointsOf(response)) {
    if (endpoint.port > 0) Object.assign(endpoint, addressOf(brokerId));
  }
}
