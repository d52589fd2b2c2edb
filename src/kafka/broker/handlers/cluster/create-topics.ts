import { describeTopicConfig } from '../../../cluster/config/describe.js';
import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { MAX_NEW_PARTITIONS } from '../../../cluster/controller/topic-control.js';
import { METADATA_TOPIC } from '../../../cluster/controller/topic-names.js';
import { atController, denial, mayCreateTopic, onTopic } from '../../../cluster/security/acl/access.js';
import { createWithin, MutationQuota } from '../../../cluster/security/quota/mutation-quota.js';
import type { RequestBody } from '../../../protocol/apis.js';
import type { Handler, RequestContext } from '../../handler.js';
import { slowDown } from '../quotas/throttling.js';
import { ACCEPTED, forwardWithin, REPEATED_TOPIC, withRepeats } from './forward.js';

const FIRST_VERSION_WITH_CONFIGS = 5;
const FIRST_VERSION_THAT_REFUSES_OVER_QUOTA = 6;
/** Kafka's words, which clients pass on as all there is to know. */
const NOT_ALLOWED = new Refusal('TOPIC_AUTHORIZATION_FAILED', 'Authorization failed.');
const TOO_MANY = new Refusal('POLICY_VIOLATION', `One request may create ${MAX_NEW_PARTITIONS} partitions at most.`);

type Request = RequestBody<'CreateTopics'>;

export const createTopics: Handler<'CreateTopics'> = (request, context) => {
  forwardWithin(
    request.timeoutMs,
    context,
    (controller) => createAll(controller, request, context),
    (refusal) => ({ topics: request.topics.map(({ name }) => ({ name, ...refusal })) }),
  );
};

function createAll(controller: Controller, request: Request, context: RequestContext<'CreateTopics'>) {
  const { caller, version } = context;
  if (partitionTotal(controller, request) > MAX_NEW_PARTITIONS) {
    return { topics: request.topics.map(({ name }) => ({ name, ...TOO_MANY })) };
  }
  const asker = atController(controller, context);
  const quota = MutationQuota.of(controller, caller, { mayRefuse: version >= FIRST_VERSION_THAT_REFUSES_OVER_QUOTA });

  const alongside = new Set<string>();
  function create(item: Request['topics'][number]) {
    const { name } = item;
    if (name !== METADATA_TOPIC && !mayCreateTopic(asker, name)) return NOT_ALLOWED;
    const topic = {
      ...item,
      alongside,
      overrides: Object.fromEntries(item.configs.map(({ name, value }) => [name, value])),
    };
    const result = createWithin(quota, controller, topic, request);
    if (result instanceof Refusal) return result;
    alongside.add(name);
    const { overrides, ...created } = result;
    const denied = denial(asker, 'DescribeConfigs', onTopic(name));
    if (denied) return { ...ACCEPTED, topicId: created.topicId, topicConfigErrorCode: denied.errorCode };
    const describes = version >= FIRST_VERSION_WITH_CONFIGS;
    return {
      ...ACCEPTED,
      ...created,
      configs: describes ? asGiven(describeTopicConfig(controller.config, overrides), overrides) : [],
    };
  }

  const topics = withRepeats(request.topics, ({ name }) => name).map(({ item, repeated }) => ({
    name: item.name,
    ...(repeated ? REPEATED_TOPIC : create(item)),
  }));
  return { topics, ...slowDown(context, quota?.throttle) };
}

/** Unlike DescribeConfigs, this answer spells a value as the request did. */
function asGiven<Entry extends { name: string }>(
  entries: Entry[],
  overrides: Readonly<Record<string, string>>,
): Entry[] {
  return entries.map((entry) => (entry.name in overrides ? { ...entry, value: overrides[entry.name] } : entry));
}

function partitionTotal({ config }: Controller, { topics }: Request): number {
  const counts = topics.map(
    ({ assignments, numPartitions }) =>
      assignments.length || (numPartitions === -1 ? config.get('num.partitions') : numPartitions),
  );
  return counts.reduce((sum, count) => sum + Math.max(0, count), 0);
}
