import type { Gateway } from '../../intercept/calls/gateway.js';
import type { Pipeline } from '../../intercept/pipeline.js';
import type { ProcessTable } from '../../sim/processes/process-table.js';
import type { Demands } from '../../sim/time/demand.js';
import type { Context } from '../handles/context.js';
import { Liveness } from '../handles/quiescence/liveness.js';
import { allTopics } from '../handles/topics/metadata.js';
import { moveLeader } from '../handles/topics/move-leader.js';
import type { FaultControl } from '../views.js';

interface Parts extends Pick<FaultControl, 'effects' | 'handles' | 'outsideTalkers'> {
  readonly context: Context;
  readonly pipeline: Pipeline;
  readonly gateway: Gateway;
  readonly demands: Demands;
  readonly processes: Pick<ProcessTable, 'latest' | 'revive'>;
}

export function createFaultControl({ context, pipeline, gateway, demands, processes, ...parts }: Parts): FaultControl {
  const { runtime, admin } = context;
  return {
    ...parts,
    runtime,
    intercept: (interceptor) => pipeline.prepend(interceptor),
    latestStart: (process) => processes.latest(process),
    restart: (process, delayMs) => processes.revive(process, delayMs),
    excuse: (ms) => demands.excuse(runtime.now(), ms),
    setRefusing: (address, isRefusing) => gateway.servers.at(address).setRefusing(isRefusing),
    isProvided: (address) => gateway.host.provided.has(address),
    liveBrokers: () => admin.liveBrokers,
    watchLiveness: () => new Liveness(context),
    async moveLeadersOff(broker, keeps) {
      const topics = (await allTopics(admin)).filter(({ name, isInternal }) => !isInternal && !keeps(name));
      for (const { topic, index, leader, isr } of topics.flatMap(({ partitions }) => partitions))
        if (leader === broker && isr.length > 1) await moveLeader(admin, topic, index, undefined);
    },
  };
}
