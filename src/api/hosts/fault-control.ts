import type { Gateway } from '../../intercept/calls/gateway.js';
import type { Pipeline } from '../../intercept/pipeline.js';
import type { ProcessTable } from '../../sim/processes/process-table.js';
import type { Demands } from '../../sim/time/demand.js';
import type { Holds } from '../../sim/time/holds.js';
import type { Context } from '../handles/context.js';
import { coordinatorOf } from '../handles/groups/coordinator.js';
import { findGroup } from '../handles/groups/group-state.js';
import { Liveness } from '../handles/quiescence/liveness.js';
import { awaitQuiescence } from '../handles/quiescence/quiescence.js';
import { allTopics } from '../handles/topics/metadata.js';
import { moveLeader } from '../handles/topics/move-leader.js';
import { topicSettings } from '../handles/topics/topic-settings.js';
import type { FaultControl } from '../views.js';

const ANY_GROUP = 'kafka-double';

interface Parts extends Pick<FaultControl, 'effects' | 'handles' | 'outsideTalkers' | 'servers' | 'registries'> {
  readonly context: Context;
  readonly pipeline: Pipeline;
  readonly gateway: Gateway;
  readonly demands: Demands;
  readonly holds: Holds;
  readonly processes: Pick<ProcessTable, 'latest' | 'revive'>;
}

export function createFaultControl({
  context,
  pipeline,
  gateway,
  demands,
  holds,
  processes,
  ...parts
}: Parts): FaultControl {
  const { runtime, admin } = context;
  return {
    ...parts,
    runtime,
    intercept: (interceptor) => pipeline.prepend(interceptor),
    onApplied(listener) {
      pipeline.onApplied = listener;
    },
    hold: (name) => holds.acquire({ owner: { name: 'explore' }, kind: 'load', name }),
    awaitQuiescence: () =>
      awaitQuiescence(context, {}, { claimsAbsence: true, allowsBacklog: false, topics: [], untilQuiet: true }),
    latestStart: (process) => processes.latest(process),
    restart: (process, delayMs) => processes.revive(process, delayMs),
    excuse: (ms) => demands.excuse(runtime.now(), ms),
    refuseConnections: (address, onRefused) => gateway.servers.at(address).refuse(onRefused),
    isProvided: (address) => gateway.host.provided.has(address),
    isCompacted: async (topic) =>
      (await topicSettings(admin, topic, ['cleanup.policy']))['cleanup.policy']?.includes('compact') === true,
    liveBrokers: () => admin.liveBrokers,
    watchLiveness: () => new Liveness(context),
    async awaitCoordinator() {
      const check = async () => {
        await coordinatorOf(admin, 'group', ANY_GROUP);
        await findGroup(context, ANY_GROUP);
        return true;
      };
      await runtime.waits.until({ description: 'a group coordinator', check, readsClusterOnly: true });
    },
    async moveLeadersOff(broker, keeps) {
      const topics = (await allTopics(admin)).filter(({ name, isInternal }) => !isInternal && !keeps(name));
      for (const { topic, index, leader, isr } of topics.flatMap(({ partitions }) => partitions))
        if (leader === broker && isr.length > 1) await moveLeader(admin, topic, index, undefined);
    },
  };
}
