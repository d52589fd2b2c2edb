import type { ApiName } from '../../kafka/protocol/apis.js';
import type { ClusterClient } from './process-host.js';

/** `halted` is crashed, stopped or paused by the test or a fault, and `ended` is of its own accord. */
export type ProcessStatus = 'running' | 'halted' | 'ended';

interface Viewed extends ClusterClient {
  readonly status: ProcessStatus;
  readonly livesInRealTime: boolean;
}

/** One start of a process, as its connections know it. History keeps those, so this lets go of an app that is gone. */
export class ClientView implements ClusterClient {
  readonly name: string;

  constructor(private process: Viewed) {
    this.name = process.name;
  }

  get presence(): ClusterClient['presence'] {
    return this.process.presence;
  }

  get isPaused(): boolean {
    return this.process.isPaused;
  }

  get path(): ClusterClient['path'] {
    return this.process.path;
  }

  get status(): ProcessStatus {
    return this.process.status;
  }

  get livesInRealTime(): boolean {
    return this.process.livesInRealTime;
  }

  requested(api: ApiName): void {
    this.process.requested(api);
  }

  dialledOverTcp(): void {
    this.process.dialledOverTcp();
  }

  lengthOfPoll(delayMs: number): number {
    return this.process.lengthOfPoll?.(delayMs) ?? delayMs;
  }

  detach(): void {
    const { name, presence, isPaused, status, livesInRealTime } = this;
    this.process = { name, presence, isPaused, status, livesInRealTime, requested() {}, dialledOverTcp() {} };
  }
}
