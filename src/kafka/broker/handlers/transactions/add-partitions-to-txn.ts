import type { TopicPartition } from '../../../cluster/coordinator-host.js';
import { gather } from '../../../cluster/gather.js';
import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { allows, CLUSTER, denial, onTopic, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { TRANSACTIONS_V2 } from '../../../cluster/transactions/metadata.js';
import { groupByTopic, withPartitions } from '../../../cluster/transactions/partitions.js';
import type { RequestBody, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler, RequestContext } from '../../handler.js';
import { errorForVersion } from './fencing.js';

type Transaction = RequestBody<'AddPartitionsToTxn'>['transactions'][number];
type TopicResults = ResponseBody<'AddPartitionsToTxn'>['resultsByTopicV3AndBelow'];

/** From this version on the request is a broker's, and carries several transactions. */
const FIRST_BROKER_VERSION = 4;

export const addPartitionsToTxn: Handler<'AddPartitionsToTxn'> = (request, context) => {
  if (context.version >= FIRST_BROKER_VERSION) {
    if (!allows(context, 'ClusterAction', CLUSTER))
      return context.respond({ errorCode: Errors.CLUSTER_AUTHORIZATION_FAILED });
    gather<Transaction, { transactionalId: string; topicResults: TopicResults }>(
      request.transactions,
      (transaction, finish) =>
        add(transaction, context, (topicResults) =>
          finish({ transactionalId: transaction.transactionalId, topicResults }),
        ),
      (resultsByTransaction) => context.respond({ resultsByTransaction }),
    );
    return;
  }
  const transaction = {
    transactionalId: request.v3AndBelowTransactionalId,
    producerId: request.v3AndBelowProducerId,
    producerEpoch: request.v3AndBelowProducerEpoch,
    topics: request.v3AndBelowTopics,
    verifyOnly: false,
  };
  add(transaction, context, (resultsByTopicV3AndBelow) => context.respond({ resultsByTopicV3AndBelow }));
};

function add(
  transaction: Transaction,
  context: RequestContext<'AddPartitionsToTxn'>,
  done: (results: TopicResults) => void,
): void {
  const {
    broker: { transactions },
    caller,
    version,
  } = context;
  const fromClient = version < FIRST_BROKER_VERSION;
  const producer = { ...transaction, owner: caller.owner };
  const named = transaction.topics.flatMap(({ name, partitions }) =>
    partitions.map((partition) => ({ topic: name, partition })),
  );
  const partitions = withPartitions([], named);
  const answer = (errorOf: (partition: TopicPartition) => number) => done(resultsOf(partitions, errorOf));
  // One verdict on the whole request mirrors it, with its repeats and its empty topics.
  const answerAll = (partitionErrorCode: number) =>
    done(
      transaction.topics.map(({ name, partitions }) => ({
        name,
        resultsByPartition: partitions.map((partitionIndex) => ({ partitionIndex, partitionErrorCode })),
      })),
    );
  const refusalOf = (partition: TopicPartition) => {
    const { topic } = partition;
    if (fromClient && (isInternalTopic(topic) || !allows(context, 'Write', onTopic(topic))))
      return Errors.TOPIC_AUTHORIZATION_FAILED;
    return transactions.knows(partition) ? undefined : Errors.UNKNOWN_TOPIC_OR_PARTITION;
  };

  const denied = fromClient && denial(context, 'Write', onTransactionalId(transaction.transactionalId));
  if (denied) answerAll(denied.errorCode);
  else if (partitions.some(refusalOf)) answer((partition) => refusalOf(partition) ?? Errors.OPERATION_NOT_ATTEMPTED);
  else if (transaction.verifyOnly) answer((partition) => transactions.verifyPartition(producer, partition));
  else {
    transactions.addPartitions(producer, partitions, fromClient ? 0 : TRANSACTIONS_V2, (errorCode) =>
      answerAll(errorForVersion('AddPartitionsToTxn', version, errorCode)),
    );
  }
}

function resultsOf(all: readonly TopicPartition[], errorOf: (partition: TopicPartition) => number): TopicResults {
  return groupByTopic(all).map(({ topic, partitions }) => ({
    name: topic,
    resultsByPartition: partitions.map((partition) => ({
      partitionIndex: partition,
      partitionErrorCode: errorOf({ topic, partition }),
    })),
  }));
}
