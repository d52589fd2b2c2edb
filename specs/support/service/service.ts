import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import { startCluster } from '../../../src/api/start-kafka.js';
import { formatAddress } from '../../../src/base/address.js';
import { proxiedTarget } from '../../../src/targets/proxied-target.js';
import { onMissingClient } from '../optional-client.js';
import { guarded, NOT_DISPOSABLE } from './guard.js';
import { renumbered } from './renumbered.js';

const BROKERS_OF_SPECS = 3;
/** The `ServiceAccess` of `kafka-double conformance host:port`. */
const service = inject('service');
const brokerCount = service?.gateways.length ?? 0;

/** The command is judging a cluster that someone else runs. Nowhere else may a spec be left out. */
export const isService = brokerCount > 0;

/** Ends a name. On a service it has the run's tag, by which the command knows what it may delete. */
export const uniqueSuffix = () => (service?.tag ?? '') + randomUUID().slice(0, 8);

const tooFew = (count) => `It needs ${count} brokers, and the cluster has ${brokerCount}.`;

/** Ends the spec. The report tells it from any other skipped one by the reason. */
export function notApplicable({ task, skip }, reason) {
  task.meta.notApplicable ??= reason;
  skip(reason);
}

/** What a spec declares where its requests do not show it. */
export function needsOf(context) {
  const that = (isMet, reason) => void (isService && !isMet && notApplicable(context, reason));
  return {
    that,
    brokers: (count) => that(brokerCount >= count, tooFew(count)),
    exactlyThreeBrokers: () =>
      that(brokerCount === 3, `It needs exactly 3 brokers, and the cluster has ${brokerCount}.`),
    launchedCluster: (reason) => that(false, reason),
    disposableCluster: (reason = NOT_DISPOSABLE) => that(service?.isDisposable, reason),
  };
}

/**
 * The service as a spec sees it. The spec does not apply if it names broker 2 or 3 where there is none, reaches for what
 * is not its own, or lacks its client.
 */
export async function joinService(context) {
  const isMissing = (id) => id > brokerCount && id <= BROKERS_OF_SPECS;
  const require = (id) => isMissing(id) && notApplicable(context, tooFew(id));
  // A request or an app cannot end the spec by a throw, so that runs on, and its outcome does not count.
  const note = (reason) => {
    context.task.meta.notApplicable ??= reason;
  };
  const giveUp = (reason) => {
    note(reason);
    void cluster.abandon();
  };
  const adaptRealTarget = ({ kind, machines, stop }) => {
    const target = proxiedTarget({ kind, machines, stop, addresses: new Map(service.gateways) }, {});
    const safe = service.isDisposable ? target : guarded(target, service.tag, giveUp);
    return renumbered(safe, (id) => isMissing(id) && note(tooFew(id)));
  };
  const cluster = await startCluster({ target: formatAddress(service.gateways[0][1]) }, { adaptRealTarget });
  const { broker, createTopic, run } = cluster.kafka;
  return Object.assign(cluster.kafka, {
    broker(id) {
      require(id);
      return broker(id);
    },
    async createTopic(name, options) {
      require(Math.max(...[options?.replicas ?? 1].flat(2)));
      return createTopic(name, options);
    },
    run(app, options) {
      const watched = (...args) => onMissingClient.run(giveUp, app, ...args);
      return run(Object.defineProperty(watched, 'name', { value: app.name }), options);
    },
  });
}
