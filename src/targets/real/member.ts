import { setTimeout as sleep } from 'node:timers/promises';
import type { Route } from '../../intercept/kafka/route.js';
import { nodeFailure } from './node-failure.js';
import { brokersKnownTo, leadsQuorum } from './probe.js';
import type { KafkaNode, NodePlan } from './runtime.js';

const START_TIMEOUT_MS = 180_000;
const PROBE_INTERVAL_MS = 100;
/** Without its controller, a broker would try for five minutes to hand over its partitions. */
const SHUTDOWN_GRACE_MS = 60_000;

/** A node of a running cluster, whichever runtime it is on. */
export class Member {
  /** Starts and ends take turns, so that two calls at once never make two processes. */
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    readonly plan: NodePlan,
    /** How the harness reaches it. */
    readonly address: Route,
    private readonly node: KafkaNode,
  ) {}

  start(): Promise<void> {
    return this.#inTurn(async () => {
      if (!(await this.node.isRunning())) await this.node.start();
    });
  }

  stop(): Promise<void> {
    return this.#inTurn(async () => {
      const overdue = setTimeout(() => this.node.end('SIGKILL').catch(() => {}), SHUTDOWN_GRACE_MS);
      await this.node.end('SIGTERM').finally(() => clearTimeout(overdue));
    });
  }

  /** Does not wait its turn: a crash may cut a controlled shutdown short. */
  async crash(): Promise<void> {
    await this.node.end('SIGKILL');
    await this.#inTurn(() => this.node.end('SIGKILL'));
  }

  /** Waits until it answers and, if it is a broker, has all of `brokerIds` in its metadata. */
  async serving(brokerIds: readonly number[]): Promise<void> {
    const name = `Kafka's ${this.plan.role} ${this.plan.id}`;
    const deadline = AbortSignal.timeout(START_TIMEOUT_MS);
    while (!(await this.#serves(brokerIds))) {
      if (!(await this.node.isRunning()))
        throw nodeFailure(`${name} exited before it served.`, await this.node.output());
      if (deadline.aborted) {
        throw nodeFailure(`${name} did not serve within ${START_TIMEOUT_MS / 1000} s.`, await this.node.output());
      }
      await sleep(PROBE_INTERVAL_MS);
    }
  }

  async #serves(brokerIds: readonly number[]): Promise<boolean> {
    if (this.plan.role === 'controller') return leadsQuorum(this.address);
    const known = await brokersKnownTo(this.address, this.plan.clusterId);
    return brokerIds.every((id) => known.includes(id));
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#lastChange.then(change);
    this.#lastChange = done.catch(() => {});
    return done;
  }
}
