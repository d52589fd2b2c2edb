import { topicNameProblem } from '../../../cluster/controller/topic-names.js';
import { denial, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler, RequestContext } from '../../handler.js';
import { onceEach } from '../repeats.js';

export const describeProducers: Handler<'DescribeProducers'> = ({ topics }, context) => {
  const describerOf = onceEach((name: string) =>
    onceEach((partitionIndex: number) => ({ partitionIndex, ...describe(context, name, partitionIndex) })),
  );
  context.respond({
    topics: topics.map(({ name, partitionIndexes }) => ({ name, partitions: partitionIndexes.map(describerOf(name)) })),
  });
};

function describe(context: RequestContext<'DescribeProducers'>, topic: string, partition: number) {
  const { broker } = context;
  const problem = topicNameProblem(topic);
  if (problem) return { errorCode: Errors.INVALID_TOPIC_EXCEPTION, errorMessage: problem };
  const denied = denial(context, 'Read', onTopic(topic));
  if (denied) return denied;
  if (!broker.metadata.topic(topic)) {
    return {
      errorCode: Errors.UNKNOWN_TOPIC_OR_PARTITION,
      errorMessage: `This broker knows no topic named '${topic}'.`,
    };
  }
  const found = broker.activeProducers(topic, partition);
  return typeof found === 'number' ? { errorCode: found } : { activeProducers: found };
}
