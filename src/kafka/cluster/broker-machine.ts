import { BrokerNode, type NodeParts } from './broker-node.js';
import type { Environment } from './environment.js';
import { Disk } from './replication/disk.js';

/** What a broker keeps from one run to the next, and what can be done to it from outside. */
export class BrokerMachine {
  readonly disk: Disk;
  private runs = 0;

  constructor(private readonly parts: NodeParts) {
    this.disk = new Disk(parts.environment.clock, parts.config);
  }

  /** Calls `done` once the broker serves, or has died trying. */
  start(done: () => void): void {
    const { id, interconnect, environment } = this.parts;
    let node = interconnect.node(id);
    if (!node) {
      const random = environment.random.fork(`broker ${id}, run ${this.runs++}`);
      const ownEnvironment: Environment = { ...environment, random, emit: (event) => environment.emit(event) };
      node = new BrokerNode({ ...this.parts, environment: ownEnvironment }, this.disk);
      node.onShutdown(() => interconnect.setNode(id, undefined));
      interconnect.setNode(id, node);
    }
    node.lifecycle.whenStarted(done);
  }

  /** Calls `done` once the broker has handed over its leaderships and gone. */
  stop(done: () => void): void {
    const node = this.parts.interconnect.node(this.parts.id);
    if (node) {
      node.onShutdown(done);
      node.lifecycle.shutDown();
    } else done();
  }

  crash({ loseUnflushed }: { loseUnflushed: boolean }): void {
    this.parts.interconnect.node(this.parts.id)?.lifetime.end();
    if (loseUnflushed) this.disk.loseUnflushed();
  }

  isolate(): void {
    this.parts.interconnect.isolate(this.parts.id);
  }

  stallReplication(): void {
    this.parts.interconnect.stall(this.parts.id);
  }

  heal(): void {
    this.parts.interconnect.heal(this.parts.id);
  }
}
