import type { Clock, Owner } from '../../base/clock.js';
import type { Controller } from './controller/controller.js';
import type { Interconnect } from './interconnect.js';

/** How long a broker keeps trying to forward a client's request. */
const FORWARDING_TIMEOUT_MS = 60_000;

interface Sender {
  readonly id: number;
  readonly clock: Clock;
  readonly interconnect: Pick<Interconnect, 'linksChanged' | 'controllerFrom'>;
  onShutdown(listener: () => void): void;
}

/** A broker's requests to the controller. They wait, in order, while it is out of reach. */
export class ControllerChannel {
  private readonly queue = new Set<(controller: Controller) => void>();

  constructor(private readonly node: Sender) {
    node.onShutdown(node.interconnect.linksChanged.listen(() => this.drain()));
  }

  /** Returns a function that withdraws the request, and tells whether it was still unsent. */
  ask<T>(request: (controller: Controller) => T, answered: (answer: T) => void): () => boolean {
    const send = (controller: Controller) => {
      const answer = request(controller);
      this.node.clock.defer(() => answered(answer));
    };
    this.queue.add(send);
    this.node.clock.defer(() => this.drain());
    return () => this.queue.delete(send);
  }

  /** A request on a client's behalf. If it times out, `answered` gets `undefined` and it is never applied. */
  forward<T>(owner: Owner, request: (controller: Controller) => T, answered: (answer: T | undefined) => void): void {
    const withdraw = this.ask(request, (answer) => {
      timer.cancel();
      answered(answer);
    });
    const deadline = { kind: 'timeout', delayMs: FORWARDING_TIMEOUT_MS, owners: () => [owner] } as const;
    const timer = this.node.clock.deadline(deadline, () => {
      if (withdraw()) answered(undefined);
    });
  }

  private drain(): void {
    const controller = this.node.interconnect.controllerFrom(this.node.id);
    if (!controller) return;
    for (const send of this.queue) {
      this.queue.delete(send);
      send(controller);
    }
  }
}
