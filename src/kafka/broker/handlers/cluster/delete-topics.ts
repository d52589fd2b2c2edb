import type { Controller } from '../../../cluster/controller/controller.js';
import type { TopicImage } from '../../../cluster/controller/metadata-image.js';
import { Refusal, unknownTopic } from '../../../cluster/controller/refusal.js';
import { allows, atController, CLUSTER, onTopic } from '../../../cluster/security/acl/access.js';
import { MutationQuota } from '../../../cluster/security/quota/mutation-quota.js';
import { type Uuid, ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';
import { slowDown } from '../quotas/throttling.js';
import { ACCEPTED, forwardWithin, REPEATED_TOPIC, withRepeats } from './forward.js';

const FIRST_VERSION_WITH_DELETION_DISABLED = 3;
const FIRST_VERSION_THAT_REFUSES_OVER_QUOTA = 5;
const NOT_ALLOWED = new Refusal('TOPIC_AUTHORIZATION_FAILED', 'Authorization failed.');

interface Target {
  readonly name: string | null;
  readonly topicId: Uuid;
}

export const deleteTopics: Handler<'DeleteTopics'> = (request, context) => {
  const targets: Target[] = [...request.topicNames.map((name) => ({ name, topicId: ZERO_UUID })), ...request.topics];
  const refuseAll = (refusal: Refusal) => ({ responses: targets.map((target) => ({ ...target, ...refusal })) });
  forwardWithin(
    request.timeoutMs,
    context,
    (controller) => {
      if (controller.config.get('delete.topic.enable')) return deleteAll(controller, targets, context);
      const error =
        context.version >= FIRST_VERSION_WITH_DELETION_DISABLED ? 'TOPIC_DELETION_DISABLED' : 'INVALID_REQUEST';
      return refuseAll(new Refusal(error, '"delete.topic.enable" is false.'));
    },
    refuseAll,
  );
};

function deleteAll(controller: Controller, targets: readonly Target[], context: RequestContext<'DeleteTopics'>) {
  const asker = atController(controller, context);
  const may = (action: 'Describe' | 'Delete', name: string) =>
    allows(asker, 'Delete', CLUSTER) || allows(asker, action, onTopic(name));
  const mayRefuse = context.version >= FIRST_VERSION_THAT_REFUSES_OVER_QUOTA;
  const quota = MutationQuota.of(controller, context.caller, { mayRefuse });
  const distinct = [
    ...targets.filter((target) => !isWellFormed(target)).map((item) => ({ item, repeated: false })),
    ...withRepeats(targets.filter(isWellFormed), ({ name, topicId }) => `${topicId} ${name}`),
  ].map(({ item: target, repeated }) => ({ target, topic: resolve(controller, target), repeated }));
  const byId = new Set(targets.flatMap(({ name, topicId }) => (name === null ? topicId : [])));
  // A topic that is given both ways is refused once, under its name.
  const givenBothWays = new Set(
    distinct.flatMap(({ target: { name }, topic, repeated }) =>
      name !== null && !repeated && !(topic instanceof Refusal) && byId.has(topic.id) && may('Delete', name)
        ? topic.id
        : [],
    ),
  );
  const answered = distinct.filter(
    ({ target, repeated }) => repeated || target.name !== null || !givenBothWays.has(target.topicId),
  );
  const responses = answered.map(({ target, topic, repeated }) => {
    if (repeated) return { ...target, ...REPEATED_TOPIC };
    const { name, topicId } = target;
    if (name !== null && topicId === ZERO_UUID && !may('Describe', name)) return { ...target, ...NOT_ALLOWED };
    if (topic instanceof Refusal) return { ...target, ...topic };
    if (!may('Delete', topic.name))
      return { name: may('Describe', topic.name) ? topic.name : null, topicId, ...NOT_ALLOWED };
    if (givenBothWays.has(topic.id)) return { name, topicId: topic.id, ...REPEATED_TOPIC };
    const overQuota = quota?.charge(topic.partitions.length);
    if (!overQuota) controller.topics.delete(topic);
    return { name: topic.name, topicId: topic.id, ...(overQuota ?? ACCEPTED) };
  });
  return { responses, ...slowDown(context, quota?.throttle) };
}

function isWellFormed({ name, topicId }: Target): boolean {
  return (name === null) !== (topicId === ZERO_UUID);
}

function resolve({ image }: Controller, { name, topicId }: Target): TopicImage | Refusal {
  if (!isWellFormed({ name, topicId })) {
    return new Refusal('INVALID_REQUEST', 'A topic must be given by its name or by its id, and not both.');
  }
  if (name !== null) return image.topic(name) ?? unknownTopic(name);
  return image.topicById(topicId) ?? new Refusal('UNKNOWN_TOPIC_ID', `No topic has the id ${topicId}.`);
}
