import type { Handlers } from '../../handler.js';
import { alterClientQuotas } from './alter-client-quotas.js';
import { describeClientQuotas } from './describe-client-quotas.js';

export const quotaHandlers: Handlers = {
  AlterClientQuotas: alterClientQuotas,
  DescribeClientQuotas: describeClientQuotas,
};
