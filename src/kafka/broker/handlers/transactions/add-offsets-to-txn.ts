import { OFFSETS_TOPIC, statePartitionFor } from '../../../cluster/coordinator-host.js';
import { denial, onGroup, onTransactionalId } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';
import { errorForVersion } from './fencing.js';

export const addOffsetsToTxn: Handler<'AddOffsetsToTxn'> = (request, context) => {
  const denied =
    denial(context, 'Write', onTransactionalId(request.transactionalId)) ??
    denial(context, 'Read', onGroup(request.groupId));
  if (denied) return context.respond({ errorCode: denied.errorCode });
  const { host, config, transactions } = context.broker;
  const partitionCount = host.topic(OFFSETS_TOPIC)?.partitionCount ?? config.get('offsets.topic.num.partitions');
  const offsets = { topic: OFFSETS_TOPIC, partition: statePartitionFor(request.groupId, partitionCount) };
  // Only clients of the first protocol send this request.
  transactions.addPartitions({ ...request, owner: context.caller.owner }, [offsets], 0, (errorCode) =>
    context.respond({ errorCode: errorForVersion('AddOffsetsToTxn', context.version, errorCode) }),
  );
};
