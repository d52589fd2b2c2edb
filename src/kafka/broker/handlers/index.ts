import type { ApiName } from '../../protocol/apis.js';
import type { Handlers } from '../handler.js';
import { aclHandlers } from './acls/index.js';
import { adminHandlers } from './admin/index.js';
import { apiVersionsHandler } from './api-versions.js';
import { clusterHandlers } from './cluster/index.js';
import { configHandlers } from './configs/index.js';
import { credentialHandlers } from './credentials/index.js';
import { groupHandlers } from './groups/index.js';
import { logHandlers } from './logs/index.js';
import { quotaHandlers } from './quotas/index.js';
import { shareHandlers } from './share/index.js';
import { streamsHandlers } from './streams/index.js';
import { transactionHandlers } from './transactions/index.js';

const served: Handlers = {
  ...aclHandlers,
  ...clusterHandlers,
  ...adminHandlers,
  ...configHandlers,
  ...credentialHandlers,
  ...groupHandlers,
  ...logHandlers,
  ...quotaHandlers,
  ...shareHandlers,
  ...streamsHandlers,
  ...transactionHandlers,
};

/** A broker advertises exactly these. */
export const handlers: Handlers = { ...served, ApiVersions: apiVersionsHandler(Object.keys(served) as ApiName[]) };
