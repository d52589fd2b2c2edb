import type { Handlers } from '../../handler.js';
import { alterConfigs } from './alter-configs.js';
import { describeConfigs } from './describe-configs.js';
import { incrementalAlterConfigs } from './incremental-alter-configs.js';
import { listConfigResources } from './list-config-resources.js';

export const configHandlers: Handlers = {
  AlterConfigs: alterConfigs,
  DescribeConfigs: describeConfigs,
  IncrementalAlterConfigs: incrementalAlterConfigs,
  ListConfigResources: listConfigResources,
};
