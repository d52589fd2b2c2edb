import type { CoordinatorHost } from '../../coordinator-host.js';

export function offersShareGroups(host: CoordinatorHost): boolean {
  return host.featureLevel('share.version') >= 1;
}
