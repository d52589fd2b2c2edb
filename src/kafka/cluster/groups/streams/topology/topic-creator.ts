import { Refusal } from '../../../controller/refusal.js';
import { MAX_NEW_PARTITIONS } from '../../../controller/topic-control.js';
import type { Caller } from '../../../environment.js';
import type { NodeContext } from '../../../node-context.js';
import { createOnBehalf } from '../../../security/quota/mutation-quota.js';
import type { InternalTopic } from './topology.js';

const MAX_FAILURES_SHOWN = 3;
const TOO_MANY = `One request may create ${MAX_NEW_PARTITIONS} partitions at most.`;

/** Has the controller create the internal topics of streams groups for one broker, and remembers what it refused. */
export class TopicCreator {
  private readonly inFlight = new Set<string>();
  private readonly failures = new Map<string, { message: string; expiresAt: number }>();

  constructor(private readonly node: Pick<NodeContext, 'clock' | 'controller'>) {}

  /** Nobody waits for the outcome. Returns why earlier attempts failed: those are not repeated for `backOffMs`. */
  create(topics: readonly InternalTopic[], caller: Caller, backOffMs: number): string | undefined {
    const now = this.node.clock.now();
    for (const [name, { expiresAt }] of this.failures) if (expiresAt <= now) this.failures.delete(name);
    const reasons = topics.flatMap(({ name }) => {
      const failure = this.failures.get(name);
      return failure ? `${name} (${failure.message})` : [];
    });
    const due = topics.filter(({ name }) => !this.failures.has(name) && !this.inFlight.has(name));
    // Kafka asks for them in one request, which the controller refuses whole.
    const fits = due.reduce((sum, { partitions }) => sum + partitions, 0) <= MAX_NEW_PARTITIONS;
    for (const topic of due) {
      if (fits) this.send(topic, caller, backOffMs);
      else this.failures.set(topic.name, { message: TOO_MANY, expiresAt: now + backOffMs });
    }
    if (reasons.length === 0) return undefined;
    const rest = reasons.length - MAX_FAILURES_SHOWN;
    return `${reasons.slice(0, MAX_FAILURES_SHOWN).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`;
  }

  private send(
    { name, partitions, replicationFactor, topicConfigs }: InternalTopic,
    caller: Caller,
    backOffMs: number,
  ) {
    const topic = {
      name,
      numPartitions: partitions,
      replicationFactor: replicationFactor || -1,
      assignments: [],
      overrides: Object.fromEntries(topicConfigs.map(({ key, value }) => [key, value])),
    };
    this.inFlight.add(name);
    this.node.controller.forward(
      caller.owner,
      (controller) => createOnBehalf(controller, caller, topic),
      (outcome) => {
        this.inFlight.delete(name);
        if (outcome && !(outcome instanceof Refusal)) return;
        const message = outcome?.errorMessage ?? 'The broker could not reach an active controller in time.';
        this.failures.set(name, { message, expiresAt: this.node.clock.now() + backOffMs });
      },
    );
  }
}
