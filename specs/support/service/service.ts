import { inject } from 'vitest';
import { startCluster } from '../../../src/api/start-kafka.js';
import { renumbered } from './renumbered.js';

const BROKERS_OF_SPECS = 3;
const brokerCount = inject('serviceBrokerIds')?.length ?? 0;

/** `npm run conformance` is judging a cluster that someone else runs. Nowhere else may a spec be left out. */
export const isService = brokerCount > 0;

const tooFew = (count) => `It needs ${count} brokers, and the cluster has ${brokerCount}.`;

/** Ends the spec. The report tells it from any other skipped one by the reason. */
export function notApplicable({ task, skip }, reason) {
  task.meta.notApplicable ??= reason;
  skip(reason);
}

/** What a spec declares where the ids that it names do not show it. */
export function needsOf(context) {
  const unless = (isMet, reason) => void (isService && !isMet && notApplicable(context, reason));
  return {
    brokers: (count) => unless(brokerCount >= count, tooFew(count)),
    exactlyThreeBrokers: () =>
      unless(brokerCount === 3, `It needs exactly 3 brokers, and the cluster has ${brokerCount}.`),
    launchedCluster: (reason) => unless(false, reason),
  };
}

/** The service as a spec sees it. To name broker 2 or 3 where there is none makes the spec not applicable. */
export async function joinService(context) {
  const isMissing = (id) => id > brokerCount && id <= BROKERS_OF_SPECS;
  const require = (id) => isMissing(id) && notApplicable(context, tooFew(id));
  // A request cannot be stopped by a throw, so that spec runs on, and its outcome does not count.
  const note = (id) => {
    if (isMissing(id)) context.task.meta.notApplicable ??= tooFew(id);
  };
  const hooks = { adaptRealTarget: (target) => renumbered(target, note) };
  const { kafka } = await startCluster({ target: inject('sharedCluster') }, hooks);
  const { broker, createTopic } = kafka;
  return Object.assign(kafka, {
    broker(id) {
      require(id);
      return broker(id);
    },
    async createTopic(name, options) {
      require(Math.max(...[options?.replicas ?? 1].flat(2)));
      return createTopic(name, options);
    },
  });
}
