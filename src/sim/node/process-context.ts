import type { Server, Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { Ending } from '../processes/incarnation.js';
import type { RealWork } from '../processes/real-work.js';
import type { VirtualTimers } from '../processes/virtual-timers.js';
import { type CurrentProcess, currentProcess } from './current-process.js';
import type { ProcessState } from './process-state.js';

/** A simulated process, as the patched parts of Node see it. */
export interface ProcessContext extends CurrentProcess {
  readonly name: string;
  readonly isAlive: boolean;
  readonly ending: Ending | undefined;
  readonly timers: VirtualTimers;
  readonly work: RealWork;
  readonly state: ProcessState;
  now(): number;
  uptimeMs(): number;
  /** Takes over a socket that is about to connect. True if there is nothing left for Node to do. */
  dial(socket: Socket, address: Address | undefined, options: object): boolean;
  serve(server: Server): void;
}

export function processContext(): ProcessContext | undefined {
  return currentProcess() as ProcessContext | undefined;
}
