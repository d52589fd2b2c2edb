import type { Pipeline } from '../../intercept/pipeline.js';
import type { ProcessTable } from '../../sim/processes/process-table.js';
import type { FaultControl } from '../views.js';

export function createFaultControl(
  parts: Omit<FaultControl, 'intercept' | 'pause' | 'restart'>,
  pipeline: Pipeline,
  processes: Pick<ProcessTable, 'latest' | 'revive'>,
): FaultControl {
  return {
    ...parts,
    intercept: (interceptor) => pipeline.prepend(interceptor),
    pause(process) {
      const incarnation = processes.latest(process);
      incarnation?.setPaused(true);
      return () => {
        if (incarnation?.isAlive) incarnation.setPaused(false);
      };
    },
    restart: (process, delayMs) => processes.revive(process, delayMs),
  };
}
