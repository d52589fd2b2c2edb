import { denial, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { TRANSACTIONS_V2 } from '../../../cluster/transactions/metadata.js';
import type { Handler } from '../../handler.js';
import { errorForVersion } from './fencing.js';

/** The request's version alone chooses the protocol, whatever the cluster's feature level. */
const FIRST_V2_VERSION = 5;

export const endTxn: Handler<'EndTxn'> = (request, context) => {
  const denied = denial(context, 'Write', onTransactionalId(request.transactionalId));
  if (denied) return context.respond({ errorCode: denied.errorCode });
  const { broker, caller, version } = context;
  const transactionVersion = version >= FIRST_V2_VERSION ? TRANSACTIONS_V2 : 0;
  broker.transactions.endTransaction({ ...request, transactionVersion, owner: caller.owner }, (errorCode, next) =>
    context.respond({ errorCode: errorForVersion('EndTxn', version, errorCode), ...next }),
  );
};
