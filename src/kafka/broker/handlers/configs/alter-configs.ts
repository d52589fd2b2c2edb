import { Operation } from '../../../cluster/config/changes.js';
import type { Handler } from '../../handler.js';
import { alter } from './alteration.js';

export const alterConfigs: Handler<'AlterConfigs'> = ({ resources, validateOnly }, context) => {
  const alterations = resources.map((resource) => ({
    ...resource,
    configs: resource.configs.map((config) => ({ ...config, configOperation: Operation.set })),
  }));
  alter(context, alterations, { validateOnly, replaces: true });
};
