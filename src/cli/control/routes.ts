import { packageVersion } from '../package-version.js';
import { clockRoutes } from './clock-routes.js';
import { faultRoutes } from './fault-routes.js';
import { historyRoutes } from './history-routes.js';
import { machineRoutes } from './machine-routes.js';
import type { Route } from './router.js';
import type { ServedCluster } from './served-cluster.js';

/** These are released: under /v1 a route or a field may be added, and none may go or change its meaning. */
export function controlRoutes(cluster: ServedCluster): Route[] {
  const overview = () => ({
    version: packageVersion(),
    bootstrap: cluster.kafka.brokers.join(','),
    routes: routes.map(({ method, path }) => `${method} ${path}`),
  });
  const routes: Route[] = [
    { method: 'GET', path: '/v1', handle: () => ({ json: overview() }) },
    ...faultRoutes(cluster),
    ...machineRoutes(cluster),
    ...clockRoutes(cluster),
    ...historyRoutes(cluster.status.history),
  ];
  return routes;
}
