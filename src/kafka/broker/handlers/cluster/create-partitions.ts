import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController, denial, onTopic } from '../../../cluster/security/acl/access.js';
import { MutationQuota } from '../../../cluster/security/quota/mutation-quota.js';
import type { RequestBody } from '../../../protocol/apis.js';
import type { Handler, RequestContext } from '../../handler.js';
import { slowDown } from '../quotas/throttling.js';
import { ACCEPTED, forwardWithin, REPEATED_TOPIC, withRepeats } from './forward.js';

const FIRST_VERSION_THAT_REFUSES_OVER_QUOTA = 3;
const MAX_ADDED = 10_000;
const TOO_MANY = new Refusal('POLICY_VIOLATION', `One request may add ${MAX_ADDED} partitions in all.`);

type Request = RequestBody<'CreatePartitions'>;

export const createPartitions: Handler<'CreatePartitions'> = (request, context) => {
  forwardWithin(
    request.timeoutMs,
    context,
    (controller) => growAll(controller, request, context),
    (refusal) => ({ results: request.topics.map(({ name }) => ({ name, ...refusal })) }),
  );
};

function growAll(controller: Controller, request: Request, context: RequestContext<'CreatePartitions'>) {
  const { image, topics } = controller;
  const mayRefuse = context.version >= FIRST_VERSION_THAT_REFUSES_OVER_QUOTA;
  const quota = MutationQuota.of(controller, context.caller, { mayRefuse });

  let addedSoFar = 0;
  function grow({ name, count, assignments }: Request['topics'][number]) {
    const growth = { name, count, assignments: assignments?.map(({ brokerIds }) => brokerIds) };
    const added = count - (image.topic(name)?.partitions.length ?? 0);
    const refusal =
      denial(atController(controller, context), 'Alter', onTopic(name)) ??
      (addedSoFar > 0 && addedSoFar + added > MAX_ADDED ? TOO_MANY : undefined) ??
      (quota && (topics.grow(growth, { validateOnly: true }) ?? quota.charge(added))) ??
      topics.grow(growth, request);
    if (!refusal) addedSoFar += added;
    return refusal;
  }

  const results = withRepeats(request.topics, ({ name }) => name).map(({ item, repeated }) => ({
    name: item.name,
    ...((repeated ? REPEATED_TOPIC : grow(item)) ?? ACCEPTED),
  }));
  return { results, ...slowDown(context, quota?.throttle) };
}
