import { BrokerConfig } from '../../../../../src/kafka/cluster/config/broker-config.js';
import { TopicConfig } from '../../../../../src/kafka/cluster/config/topic-config.js';
import { Log } from '../../../../../src/kafka/cluster/log/log.js';
import { errorName } from '../../../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../../../src/kafka/protocol/records/build-batch.js';
import { buildMarker } from '../../../../../src/kafka/protocol/records/marker.js';

export const START = 1_700_000_000_000;

/** A log with a clock of its own, and writes that give their base offset or the name of their error. */
export function testLog({ topic = {}, broker = {} } = {}) {
  const clock = { time: START, now: () => clock.time };
  const brokerConfig = new BrokerConfig(broker);
  const config = new TopicConfig(brokerConfig, topic);
  const log = new Log({ topic: 'orders', partition: 0, seed: 'orders', clock, config: () => config, brokerConfig });

  function append(batch, options = {}) {
    const result = log.appendAsLeader(batch, { leaderEpoch: log.latestEpoch ?? 0, origin: 'client', ...options });
    return result.ok ? result.baseOffset : errorName(result.errorCode);
  }

  function write({ count = 1, bytes = 1, timestamp = clock.time, ...options } = {}) {
    return append(buildBatch(Array(count).fill({ timestamp, value: Buffer.alloc(bytes) }), options));
  }

  /** As a leader does it, where the coordinator agrees. */
  function writeInTransaction(producerId, baseSequence, { producerEpoch = 0, transactionsV2 = false, count = 1 } = {}) {
    const confirm = log.beginVerification({ producerId, producerEpoch, baseSequence, transactionsV2 });
    if (typeof confirm === 'number') return errorName(confirm);
    confirm?.();
    return write({ producerId, producerEpoch, baseSequence, transactional: true, count });
  }

  function end(producerId, outcome, { producerEpoch = 0, coordinatorEpoch = 0, transactionVersion = 1 } = {}) {
    const marker = { producerId, producerEpoch, coordinatorEpoch, committed: outcome === 'commit' };
    return append(buildMarker(marker, clock.time), { origin: 'coordinator', transactionVersion });
  }

  return { log, clock, append, write, writeInTransaction, end };
}
