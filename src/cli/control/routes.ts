import { packageVersion } from '../package-version.js';
import { clockRoutes } from './clock-routes.js';
import { faultRoutes } from './fault-routes.js';
import { historyRoutes } from './history-routes.js';
import { machineRoutes } from './machine-routes.js';
import { recordRoutes } from './record-routes.js';
import type { Route } from './router.js';
import type { ClusterSource, ServedCluster } from './served-cluster.js';

/** Gives the routes of the present cluster. They keep its faults, so each cluster has its own. */
export function routesOf(source: ClusterSource): () => Promise<Route[]> {
  const known = new WeakMap<ServedCluster, Route[]>();
  return async () => {
    const cluster = await source.current();
    const routes = known.get(cluster) ?? controlRoutes(cluster, source);
    known.set(cluster, routes);
    return routes;
  };
}

/** These are released: under /v1 a route or a field may be added, and none may go or change its meaning. */
function controlRoutes(cluster: ServedCluster, source: ClusterSource): Route[] {
  const overview = () => ({
    version: packageVersion(),
    bootstrap: cluster.kafka.brokers.join(','),
    routes: routes.map(({ method, path }) => `${method} ${path}`),
  });
  const routes: Route[] = [
    { method: 'GET', path: '/v1', handle: () => ({ json: overview() }) },
    { method: 'POST', path: '/v1/reset', handle: () => source.reset().then(() => ({ json: overview() })) },
    ...recordRoutes(cluster),
    ...faultRoutes(cluster),
    ...machineRoutes(cluster),
    ...clockRoutes(cluster),
    ...historyRoutes(cluster.status.history),
  ];
  return routes;
}
