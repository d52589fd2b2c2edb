import type { Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { AppServer } from '../net/app-server.js';
import type { OutsideSockets } from '../net/outside-sockets.js';
import type { SocketUser } from '../net/tracked-socket.js';
import type { Children } from '../processes/children.js';
import type { Ending } from '../processes/ending.js';
import type { RealWork } from '../processes/real-work.js';
import type { VirtualTimers } from '../processes/virtual-timers.js';
import { type CurrentProcess, currentProcess } from './current-process.js';
import type { ProcessState } from './process-state.js';

/** A simulated process, as the patched parts of Node see it. */
export interface ProcessContext extends CurrentProcess, SocketUser {
  readonly ending: Ending | undefined;
  readonly state: ProcessState;
  readonly timers: VirtualTimers;
  readonly work: RealWork;
  readonly sockets: OutsideSockets;
  readonly children: Children;
  /** Set from the moment that `fetch` decides to connect until it dials. */
  isFetchDialling: boolean;
  failTest(error: Error): void;
  now(): number;
  uptimeMs(): number;
  /** Takes over a socket that is about to connect. True if there is nothing left for Node to do. */
  dial(socket: Socket, address: Address | undefined, options: object, server: AppServer | undefined): boolean;
}

export function processContext(): ProcessContext | undefined {
  return currentProcess() as ProcessContext | undefined;
}
