import type { Handler } from '../../handler.js';
import { alterCluster } from './alter-cluster.js';

export const unregisterBroker: Handler<'UnregisterBroker'> = ({ brokerId }, context) => {
  alterCluster(context, ({ membership }) => membership.unregister(brokerId));
};
