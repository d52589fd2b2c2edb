import type { Socket } from 'node:dgram';
import { Awaited } from '../processes/awaited.js';
import { ownEvents, type ProcessScope } from '../processes/process-scope.js';
import type { Release } from '../time/holds.js';

/** A datagram may be answered, if the app listens for that. */
export function followDatagrams(socket: Socket, process: ProcessScope): void {
  let release: Release | undefined;
  const { send } = socket;
  socket.send = (...args: unknown[]) => {
    const awaited = new Awaited(process);
    release?.();
    release = process.hold('a datagram', 'background', () => socket.listenerCount('message') > 0 && awaited.mayGoOn);
    Reflect.apply(send, socket, args);
  };
  ownEvents(socket, process, (event) => {
    if (event === 'message') process.noteOutsideTraffic();
    if (event === 'message' || event === 'close') release?.();
  });
}
