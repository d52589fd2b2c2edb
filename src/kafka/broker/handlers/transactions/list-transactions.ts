import { compilePattern } from '../../../cluster/pattern.js';
import { allows, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { TRANSACTION_STATES } from '../../../cluster/transactions/metadata.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const listTransactions: Handler<'ListTransactions'> = (request, context) => {
  const { durationFilter, transactionalIdPattern } = request;
  const states = new Set(request.stateFilters);
  const producerIds = new Set(request.producerIdFilters);
  const all = context.broker.transactions.list();
  if (typeof all === 'number') return context.respond({ errorCode: all });
  const matches = matcherFor(transactionalIdPattern);
  if (!matches) return context.respond({ errorCode: Errors.INVALID_REGULAR_EXPRESSION });

  const now = context.broker.host.clock.now();
  const listed = all.filter(
    ({ transactionalId, producerId, state, startedAt }) =>
      (producerIds.size === 0 || producerIds.has(producerId)) &&
      (states.size === 0 || states.has(state)) &&
      (durationFilter < 0 || now - startedAt > durationFilter) &&
      matches(transactionalId) &&
      allows(context, 'Describe', onTransactionalId(transactionalId)),
  );
  context.respond({
    unknownStateFilters: [...states].filter((name) => !TRANSACTION_STATES.some((state) => state === name)),
    transactionStates: listed.map(({ transactionalId, producerId, state }) => ({
      transactionalId,
      producerId,
      transactionState: state,
    })),
  });
};

/** Kafka reads the pattern as RE2, and it must match the whole id. `undefined` if it is no pattern. */
function matcherFor(pattern: string | null): ((transactionalId: string) => boolean) | undefined {
  if (!pattern) return () => true;
  const compiled = compilePattern(pattern);
  return 'matches' in compiled ? compiled.matches : undefined;
}
