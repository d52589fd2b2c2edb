import type { Caller, Splice } from '../../sim/net/call-tap.js';
import { PATIENCE_MS } from './call-queue.js';
import { gatewayOf } from './gateway.js';

/** A connection that is being dialled or secured. Its client hears that it is open in an event whose place is fixed. */
export class Opening {
  /** What the server has sent meanwhile. */
  readonly early: Buffer[] = [];
  private resolve!: (tell?: () => void) => void;

  constructor(caller: Caller, name: string, splice: Splice, done: (opening: Opening) => void) {
    const gateway = gatewayOf(caller);
    const opened = new Promise<(() => void) | undefined>((resolve) => {
      this.resolve = resolve;
    });
    const hear = () => {
      for (const bytes of this.early.splice(0)) splice.toClient(bytes);
    };
    gateway.host.clock.defer(() => {
      const endCalling = gateway.noteCalling(caller);
      const conclude = (tell?: () => void) => () => {
        endCalling();
        const onRefused = tell && gateway.servers.at(splice.address).onRefused;
        if (onRefused) {
          onRefused(caller);
          return splice.endToClient(refusal(splice.address));
        }
        // HTTP/2 takes the connection over as it opens, and must find the server's first frames there.
        if (!splice.isListenedTo) hear();
        done(this);
        tell?.();
        hear();
      };
      const hold = { owner: { name: caller.name }, kind: 'work', name } as const;
      gateway.queue.add({ hold, patienceMs: PATIENCE_MS.other, run: () => opened.then(conclude) });
    });
  }

  /** `tell` lets the client know. It is absent where the connection has failed, or is no longer this one's to open. */
  end(tell?: () => void): void {
    this.resolve(tell);
  }
}

function refusal(address: string): Error {
  return Object.assign(new Error(`connect ECONNREFUSED ${address}`), { code: 'ECONNREFUSED', syscall: 'connect' });
}
