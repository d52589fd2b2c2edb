import type { NodeContext } from './node-context.js';
import type { Disk } from './replication/disk.js';

/** How long Kafka waits for the controller to agree before it shuts down regardless. */
const CONTROLLED_SHUTDOWN_TIMEOUT_MS = 5 * 60_000;

/** A broker's side of its membership: it registers, asks to be unfenced, and asks to leave. */
export class BrokerLifecycle {
  /** Of this run's registration, once the controller has accepted it. */
  brokerEpoch: number | undefined;
  private readonly cleanShutdownEpoch: number | undefined;
  private startListeners: (() => void)[] | undefined = [];
  private leaving = false;

  constructor(
    private readonly node: NodeContext,
    private readonly disk: Disk,
    private readonly rack: string | null,
  ) {
    this.cleanShutdownEpoch = disk.open();
    node.onShutdown(node.interconnect.linksChanged.listen(() => this.heartbeat()));
    node.onShutdown(() => this.finishStarting());
  }

  /** Whether the broker has seen this run's registration unfenced, which is when it may begin to serve. */
  get admitted(): boolean {
    const registration = this.node.metadata.broker(this.node.id);
    return registration !== undefined && registration.epoch === this.brokerEpoch && !registration.fenced;
  }

  whenStarted(listener: () => void): void {
    if (this.startListeners) this.startListeners.push(listener);
    else listener();
  }

  finishStarting(): void {
    const listeners = this.startListeners ?? [];
    this.startListeners = undefined;
    for (const listener of listeners) listener();
  }

  /** Stands for every heartbeat that would say something new. The controller infers the others from the link. */
  heartbeat(): void {
    const { id, metadata, interconnect } = this.node;
    const membership = interconnect.controllerFrom(id)?.membership;
    if (!membership || this.leaving) return;
    this.brokerEpoch ??= membership.register(id, this.rack, this.cleanShutdownEpoch);
    if (this.brokerEpoch !== undefined && metadata.offset >= this.brokerEpoch) membership.unfence(id);
  }

  shutDown(): void {
    if (this.leaving) return;
    const { id, clock, config, controller, serving } = this.node;
    if (!serving || !config.get('controlled.shutdown.enable')) {
      this.exit();
      return;
    }
    this.leaving = true;
    clock.after(CONTROLLED_SHUTDOWN_TIMEOUT_MS, () => this.exit());
    // Two rounds, so that the broker hears of the new leaders and answers what it was holding before it goes.
    controller.ask(
      ({ membership }) => membership.beginShutdown(id),
      () =>
        controller.ask(
          ({ membership }) => membership.fence(id),
          () => this.exit(),
        ),
    );
  }

  private exit(): void {
    this.disk.close(this.brokerEpoch);
    this.node.lifetime.end();
  }
}
