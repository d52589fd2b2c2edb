import type { MetadataDelta } from './controller/metadata.js';
import type { MetadataLog } from './controller/metadata-log.js';
import type { NodeContext } from './node-context.js';

/** Brings the controller's decisions to one broker, in order: a snapshot, then each change. */
export class MetadataFeed {
  private readonly unsent: MetadataDelta[];
  private readonly arrived: { readonly delta: MetadataDelta; passed: boolean }[] = [];

  constructor(
    private readonly node: NodeContext,
    log: MetadataLog,
    private readonly apply: (delta: MetadataDelta) => void,
  ) {
    this.unsent = [log.image.snapshot()];
    node.onShutdown(node.interconnect.linksChanged.listen(() => this.receive()));
    node.onShutdown(
      log.subscribe((delta) => {
        this.unsent.push(delta);
        node.clock.defer(() => this.receive());
      }),
    );
  }

  private receive(): void {
    if (!this.node.interconnect.controllerFrom(this.node.id)) return;
    for (const delta of this.unsent.splice(0)) {
      const entry = { delta, passed: false };
      this.arrived.push(entry);
      this.node.environment.steps.pass({ name: 'metadata', broker: this.node.id }, () => {
        entry.passed = true;
        this.applyPassed();
      });
    }
  }

  private applyPassed(): void {
    for (let next = this.arrived[0]; next?.passed && this.node.lifetime.alive; next = this.arrived[0]) {
      this.arrived.shift();
      this.apply(next.delta);
    }
  }
}
