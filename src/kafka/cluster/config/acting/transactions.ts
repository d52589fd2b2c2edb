export const TRANSACTIONS_SETTINGS = [
  'request.timeout.ms',
  'transaction.abort.timed.out.transaction.cleanup.interval.ms',
  'transaction.max.timeout.ms',
  'transaction.remove.expired.transaction.cleanup.interval.ms',
  'transactional.id.expiration.ms',
] as const;
