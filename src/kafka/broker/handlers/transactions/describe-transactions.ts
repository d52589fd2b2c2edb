import { allows, denial, onTopic, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { groupByTopic } from '../../../cluster/transactions/partitions.js';
import type { Handler } from '../../handler.js';
import { onceEach } from '../repeats.js';

export const describeTransactions: Handler<'DescribeTransactions'> = ({ transactionalIds }, context) => {
  const describe = (transactionalId: string) => {
    const found =
      denial(context, 'Describe', onTransactionalId(transactionalId))?.errorCode ??
      context.broker.transactions.describe(transactionalId);
    if (typeof found === 'number') return { transactionalId, errorCode: found };
    return {
      transactionalId,
      transactionState: found.state,
      transactionTimeoutMs: found.timeoutMs,
      transactionStartTimeMs: found.startedAt,
      producerId: found.producerId,
      producerEpoch: found.producerEpoch,
      topics: groupByTopic(found.partitions).filter(({ topic }) => allows(context, 'Describe', onTopic(topic))),
    };
  };
  context.respond({ transactionStates: transactionalIds.map(onceEach(describe)) });
};
