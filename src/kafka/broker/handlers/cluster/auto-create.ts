import { Refusal } from '../../../cluster/controller/refusal.js';
import { MAX_NEW_PARTITIONS } from '../../../cluster/controller/topic-control.js';
import { topicToCreate } from '../../../cluster/internal-topics.js';
import { createOnBehalf } from '../../../cluster/security/quota/mutation-quota.js';
import type { RequestContext } from '../../handler.js';

/**
 * Asks the controller for topics in the client's name. Nobody waits for the outcome. They take a moment to appear,
 * unless the test asks: its set-up must not move the clock.
 */
export function autoCreateFor(
  { broker, caller, isHarness }: RequestContext<'Metadata'>,
  names: readonly string[],
): void {
  const { presence } = caller.owner;
  const topics = names.map((name) => topicToCreate(name, broker.config));
  const fallback = broker.config.get('num.partitions');
  const total = topics.reduce((sum, { numPartitions }) => sum + (numPartitions === -1 ? fallback : numPartitions), 0);
  // Kafka asks for them in one request, which the controller refuses whole.
  if (total > MAX_NEW_PARTITIONS) return;
  for (const topic of topics) {
    const onItsWay = broker.metadata.topic(topic.name);
    if (onItsWay) {
      if (isHarness) broker.newTopics.show(onItsWay.id);
      continue;
    }
    broker.controller.forward(
      caller.owner,
      (controller) => {
        const created = createOnBehalf(controller, caller, topic);
        if (!isHarness && !(created instanceof Refusal)) broker.newTopics.hide(created.topicId, presence);
      },
      () => {},
    );
  }
}
