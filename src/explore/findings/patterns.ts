/** The causes that are known by name, each with its remedy. docs/concepts/bugs.md has a section on each. */
export const REMEDIES = {
  'committed-early':
    'The offset is committed before the work is done. Await the work, and commit last. What only memory holds is not done.',
  'marked-early':
    'An earlier write marks the record as done, so its redelivery is skipped. Make both writes in one transaction, or make the later one idempotent and mark last.',
  swallowed:
    'The error does not stop the commit. Throw it from the handler, so that the record comes again. In a batch, resolve an offset only after its work.',
  'dead-lettered':
    'The app gives up on a good record after an error that passes. Retry until the server is back, and set aside only what can never succeed. If something replays that topic, accept this finding.',
  shutdown:
    'After SIGTERM, work is skipped or cut short, and yet committed. Finish what is in hand, and commit only that.',
  unreplicated: "With acks=1 or acks=0 the leader alone has the record. Use acks=-1, which is 'all'.",
  'in-memory':
    'What committed records have led to is only in memory. Store it before the commit, or rebuild it at the start.',
  repeated:
    'Any effect may be repeated until its offset is committed. Make it idempotent, with a key that is made from the record, or put it in one transaction with the offset. If repeats are by design, as in an outbox, expect at-least-once.',
  'no-expiry':
    'The key and its lifetime are set in two steps, so a fault between them leaves it for good. Set both at once, with SET … EX, MULTI or a script.',
  race: 'The result depends on an order that nothing ensures. Await what must come first, or guard the write with a version or a unique index.',
  duplicate: 'A producer that retries may send a record twice. Recognise it by an id of its own, not by its offset.',
  poison: 'Catch what cannot be parsed, write it to a dead-letter topic, and go on. The value of a tombstone is null.',
  'consumer-stopped':
    'The process lives on without its consumer. Exit when that stops, so that the supervisor starts it again. In kafkajs: consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1))',
  'start-failed':
    'The start has failed, and the process lives on without its Kafka client. Exit on an error at the start, so that the supervisor tries again.',
  'not-polling':
    "The process lives on, and has stopped polling or has a consumer that has failed. Give each call that blocks a timeout, the Kafka client's own too, and exit on a fatal error.",
  stuck:
    'The handler fails on one record each time, which blocks those behind it. Let a record that was done before pass, and replace a connection that has broken.',
  hung: 'The handler waits for something that never comes. Give each call a timeout and each lock a lifetime, and release a connection on every path.',
  paused: 'The partition is paused, and nothing resumes it. Resume it on every path, also after a rebalance.',
} as const;

export type Pattern = keyof typeof REMEDIES;
