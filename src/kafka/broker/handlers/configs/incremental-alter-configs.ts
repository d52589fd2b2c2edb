import type { Handler } from '../../handler.js';
import { alter } from './alteration.js';

export const incrementalAlterConfigs: Handler<'IncrementalAlterConfigs'> = ({ resources, validateOnly }, context) => {
  alter(context, resources, { validateOnly, replaces: false });
};
