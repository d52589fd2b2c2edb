import type { BrokerNode } from '../../../cluster/broker-node.js';
import type { MarkerWrite } from '../../../cluster/coordinator-host.js';
import { gather } from '../../../cluster/gather.js';
import { allows, CLUSTER } from '../../../cluster/security/acl/access.js';
import type { ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

type Outcome = MarkerWrite & { readonly errorCode: number };

/** Brokers pass markers to each other inside the model. On the wire this is how an operator aborts a hanging transaction. */
export const writeTxnMarkers: Handler<'WriteTxnMarkers'> = ({ markers }, context) => {
  const writes = markers.flatMap(({ topics, transactionResult: committed, ...marker }) =>
    topics.flatMap(({ name: topic, partitionIndexes }) =>
      partitionIndexes.map((partition) => ({ ...marker, committed, topic, partition })),
    ),
  );
  const refuseAll = (errorCode: number) =>
    context.respond({ markers: byProducer(writes.map((write) => ({ ...write, errorCode }))) });
  if (!allows(context, 'Alter', CLUSTER) && !allows(context, 'ClusterAction', CLUSTER)) {
    return refuseAll(Errors.CLUSTER_AUTHORIZATION_FAILED);
  }
  const cannotBeBuilt = ({ producerId, producerEpoch, topic, partition }: MarkerWrite) =>
    (producerId === -1 || producerEpoch === -1) && typeof context.broker.replicas.find(topic, partition) !== 'number';
  if (writes.some(cannotBeBuilt)) return refuseAll(Errors.UNKNOWN_SERVER_ERROR);
  gather<MarkerWrite, Outcome>(
    writes,
    (write, finish) => append(context.broker, write, (errorCode) => finish({ ...write, errorCode })),
    (outcomes) => context.respond({ markers: byProducer(outcomes) }),
  );
};

/** Unlike Produce, this does not tell a partition that is elsewhere from one that does not exist. */
function append(broker: BrokerNode, write: MarkerWrite, done: (errorCode: number) => void): void {
  if (typeof broker.replicas.find(write.topic, write.partition) === 'number') done(Errors.UNKNOWN_TOPIC_OR_PARTITION);
  else broker.writeMarker(write, done);
}

function byProducer(outcomes: readonly Outcome[]): ResponseBody<'WriteTxnMarkers'>['markers'] {
  const producers = new Map<number, Map<string, Map<number, number>>>();
  for (const { producerId, topic, partition, errorCode } of outcomes) {
    const topics = producers.get(producerId) ?? new Map<string, Map<number, number>>();
    const errors = topics.get(topic) ?? new Map<number, number>();
    producers.set(producerId, topics.set(topic, errors.set(partition, errorCode)));
  }
  return Array.from(producers, ([producerId, topics]) => ({
    producerId,
    topics: Array.from(topics, ([name, errors]) => ({
      name,
      partitions: Array.from(errors, ([partitionIndex, errorCode]) => ({ partitionIndex, errorCode })),
    })),
  }));
}
