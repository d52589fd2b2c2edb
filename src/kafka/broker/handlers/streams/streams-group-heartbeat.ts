import type { BrokerNode } from '../../../cluster/broker-node.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { type HeartbeatOutcome, streamsHeartbeat } from '../../../cluster/groups/streams/heartbeat.js';
import { offersStreamsProtocol } from '../../../cluster/groups/streams/settings.js';
import { TopicCreator } from '../../../cluster/groups/streams/topology/topic-creator.js';
import { mayCreateTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { refusalOf } from './heartbeat-checks.js';

const creators = new WeakMap<BrokerNode, TopicCreator>();

export const handleStreamsGroupHeartbeat: Handler<'StreamsGroupHeartbeat'> = (request, context) => {
  const { broker, caller } = context;
  const refuse = ({ code, detail }: GroupError) => context.respond({ errorCode: code, errorMessage: detail });
  const refusal = offersStreamsProtocol(broker.host)
    ? refusalOf(request, context)
    : new GroupError(Errors.UNSUPPORTED_VERSION);
  if (refusal) return refuse(refusal);

  const answer = ({ response, statuses, topicsToCreate }: HeartbeatOutcome) => {
    const backOffMs = 2 * broker.host.groupConfig(request.groupId).get('streams.heartbeat.interval.ms');
    const forbidden = topicsToCreate.map(({ name }) => name).filter((name) => !mayCreateTopic(context, name));
    const failures = forbidden.length === 0 && creatorOf(broker).create(topicsToCreate, caller, backOffMs);
    const obstacle =
      forbidden.length > 0
        ? `Unauthorized to CREATE on topics ${forbidden.join(', ')}`
        : failures && `Creation failed: ${failures}`;
    const status = statuses.map(({ name, statusCode, statusDetail }) => ({
      statusCode,
      statusDetail: obstacle && name === 'MISSING_INTERNAL_TOPICS' ? `${statusDetail}; ${obstacle}.` : statusDetail,
    }));
    context.respond({ ...response, status });
  };
  broker.groups.write(
    request.groupId,
    (shard) => streamsHeartbeat(shard, request, caller),
    (outcome) => (outcome instanceof GroupError ? refuse(outcome) : answer(outcome)),
  );
};

function creatorOf(broker: BrokerNode): TopicCreator {
  const creator = creators.get(broker) ?? new TopicCreator(broker);
  creators.set(broker, creator);
  return creator;
}
