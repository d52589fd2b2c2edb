import type { Refusal } from '../../../cluster/controller/refusal.js';
import { type Asker, authorizerOf, CLUSTER, denial, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { NO_EPOCH, NO_PRODUCER, NO_PRODUCER_ID } from '../../../cluster/transactions/metadata.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { errorForVersion } from './fencing.js';

export const initProducerId: Handler<'InitProducerId'> = (request, context) => {
  const { transactionalId, transactionTimeoutMs: timeoutMs, producerId, producerEpoch } = request;
  const denied =
    transactionalId === null
      ? idempotenceDenial(context)
      : denial(context, 'Write', onTransactionalId(transactionalId));
  if (denied) return context.respond({ errorCode: denied.errorCode, ...NO_PRODUCER });
  const isNew = producerId === NO_PRODUCER_ID;
  if (isNew !== (producerEpoch === NO_EPOCH)) {
    context.respond({ errorCode: Errors.INVALID_REQUEST, ...NO_PRODUCER });
    return;
  }
  const claimed = isNew ? undefined : { producerId, producerEpoch };
  const { owner } = context.caller;
  context.broker.transactions.initProducerId({ transactionalId, timeoutMs, claimed, owner }, (errorCode, granted) =>
    context.respond({
      errorCode: errorForVersion('InitProducerId', context.version, errorCode),
      producerId: granted.producerId,
      producerEpoch: granted.producerEpoch,
    }),
  );
};

/** Whoever may write to some topic may do so idempotently. */
function idempotenceDenial(asker: Asker): Refusal | undefined {
  const isWriter = authorizerOf(asker.broker)?.allowsWritingSomeTopic(asker.caller);
  return isWriter ? undefined : denial(asker, 'IdempotentWrite', CLUSTER);
}
